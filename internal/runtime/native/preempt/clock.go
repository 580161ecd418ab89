package preempt

import (
	"math"
	"time"
)

// An instant is a reading of the monotonic clock.
type instant time.Duration

const never instant = math.MaxInt64

var started = time.Now()

func now() instant { return instant(time.Since(started)) }

func (i instant) add(d time.Duration) instant { return i + instant(d) }

func (i instant) since(earlier instant) time.Duration { return time.Duration(i - earlier) }

// TickPeriod is the processor time after which a thread's timer signals it. Ticks let Go's
// scheduler in where its own signal is off or ignored, and they drive profiles.
const TickPeriod = 10 * time.Millisecond
