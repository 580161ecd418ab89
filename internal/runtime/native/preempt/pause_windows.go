package preempt

import (
	"time"

	"golang.org/x/sys/windows"
)

// pause sleeps by the real clock, which Go's timers do not under testing/synctest. The
// system rounds it up to its tick.
func pause(d time.Duration) { windows.SleepEx(uint32(d.Milliseconds())+1, false) }
