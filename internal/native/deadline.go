package native

import (
	"context"
	"time"
)

// A context's timer needs a processor, and while guests hold them all it gets none until
// the scheduler's time slice ends. So a deadline that near gets a timer in the kernel.
const nearDeadline, soonestAlarm = 20 * time.Millisecond, 100 * time.Microsecond

// setAlarm needs the monitor's lock.
func (w *watch) setAlarm(ctx context.Context) {
	if deadline, ok := ctx.Deadline(); ok && w.thread != nil {
		if left := time.Until(deadline); left < nearDeadline {
			w.thread.signalAfter(max(left, soonestAlarm))
		}
	}
}

// pollDeadline is for a guest that has been signalled. Past the deadline it gives up its
// processor until ctx has noticed, so that callers find the context done as well.
func (m *Machine) pollDeadline(ctx context.Context) {
	deadline, ok := ctx.Deadline()
	switch {
	case !ok:
	case time.Now().Before(deadline):
		monitor.Lock()
		m.watch.setAlarm(ctx)
		monitor.Unlock()
	default:
		// A context of another make may have a deadline that it does not act on.
		select {
		case <-ctx.Done():
		case <-time.After(soonestAlarm):
		}
	}
}
