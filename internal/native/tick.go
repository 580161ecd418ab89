package native

import "time"

// TickPeriod is the processor time after which a thread's timer interrupts a guest.
const TickPeriod = 10 * time.Millisecond

func CheckTicks() error { return nil }
