package native

import (
	"context"
	"math"
	"time"
)

// A context's timer needs a processor, and while guests hold them all it gets none until
// the scheduler's time slice ends. So a deadline that near gets an alarm: a timer in the
// kernel that signals the guest's thread. So does the end of a turn.
//
// A signal cuts short some system calls, so an alarm is set only while the guest's own code
// is running. It is silenced before the thread does anything else: run a host function,
// return to the caller, or wait.
const nearDeadline, soonestAlarm = 20 * time.Millisecond, 100 * time.Microsecond

// An instant is a reading of the monotonic clock.
type instant time.Duration

const never instant = math.MaxInt64

var epoch = time.Now()

func now() instant { return instant(time.Since(epoch)) }

func (i instant) add(d time.Duration) instant { return i + instant(d) }

func (i instant) since(earlier instant) time.Duration { return time.Duration(i - earlier) }

// An alarm is a machine's use of its thread's timer.
type alarm struct {
	due   instant // or never
	isSet bool    // in the kernel
	// Silencing makes the next way into the guest check in, and so set the alarm again.
	// That takes two system calls, which would slow a run of short calls a hundredfold.
	// So it is done only maxResets times between two check-ins that had another cause.
	resets    int
	resetting bool
}

const maxResets = 8

// setAlarm needs the monitor's lock.
func (m *Machine) setAlarm() {
	w, a := &m.watch, &m.alarm
	if !a.resetting {
		a.resets = 0
	}
	a.resetting = false
	a.due = w.turnEnd()
	if w.thread == nil {
		return
	}
	if deadline, ok := m.context().Deadline(); ok {
		if left := time.Until(deadline); left < nearDeadline {
			a.due = min(a.due, now().add(left))
		}
	}
	if a.due != never {
		w.thread.signalBy(a.due)
		a.isSet, m.watched = true, true
	}
}

// silenceAlarm must come before the thread runs any code but the guest's and ours.
func (m *Machine) silenceAlarm() {
	a := &m.alarm
	if !a.isSet {
		return
	}
	monitor.Lock()
	m.cancelAlarm()
	monitor.Unlock()
	if a.resets < maxResets {
		a.resets++
		a.resetting = true
		m.runner.Store(0)
	}
}

// cancelAlarm needs the monitor's lock.
func (m *Machine) cancelAlarm() {
	if m.alarm.isSet {
		m.alarm.isSet = false
		m.watch.thread.cancelAlarm()
	}
}

// missedAlarm reports whether the alarm has come due while the guest was in Go.
func (m *Machine) missedAlarm() bool { return m.alarm.due != never && now() > m.alarm.due }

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
