package native

import (
	"context"
	"math"
	"time"
)

// A context's timer needs a processor, and while guests hold them all it gets none until
// the scheduler's time slice ends. So a deadline that near gets an alarm: a timer in the
// kernel that signals the guest's thread. So does the end of a turn.
const nearDeadline, soonestAlarm = 20 * time.Millisecond, 100 * time.Microsecond

// An instant is a reading of the monotonic clock.
type instant time.Duration

const never instant = math.MaxInt64

var epoch = time.Now()

func now() instant { return instant(time.Since(epoch)) }

func (i instant) add(d time.Duration) instant { return i + instant(d) }

func (i instant) since(earlier instant) time.Duration { return time.Duration(i - earlier) }

// setAlarm needs the monitor's lock.
func (m *Machine) setAlarm() {
	w := &m.watch
	if m.alarmAt = w.turnEnd(); w.thread == nil {
		return
	}
	if deadline, ok := m.context().Deadline(); ok {
		if left := time.Until(deadline); left < nearDeadline {
			m.alarmAt = min(m.alarmAt, now().add(left))
		}
	}
	if m.alarmAt != never {
		w.thread.signalBy(m.alarmAt)
	}
}

// missedAlarm reports whether the alarm has gone off while the guest was in Go.
func (m *Machine) missedAlarm() bool { return m.alarmAt != never && now() > m.alarmAt }

// awaitDeadline is for a guest that has been signalled. Past the deadline it gives up its
// processor until ctx has noticed, so that callers find the context done as well.
func awaitDeadline(ctx context.Context) {
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		// A context of another make may have a deadline that it does not act on.
		select {
		case <-ctx.Done():
		case <-time.After(soonestAlarm):
		}
	}
}
