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

// An alarm is a machine's use of its thread's timer. Only the machine's own goroutine uses it.
type alarm struct {
	due    instant // or never
	thread *thread // whose timer is set, or nil

	// Silencing an alarm and setting it again takes two system calls, which would slow a run of
	// short calls a hundredfold. So after a check-in that had another cause, only so many calls
	// from Go get an alarm, and in each it is set again after only so many calls to Go.
	calls, hostCalls int
	forcedCheckIn    bool
}

const maxAlarmedCalls, maxAlarmedHostCalls = 8, 3

// setAlarm follows a check-in on a thread, which is nil for checked code.
func (m *Machine) setAlarm(t *thread, turnEnd instant) {
	a := &m.alarm
	if !a.forcedCheckIn {
		a.calls = 0
	}
	a.forcedCheckIn, a.hostCalls = false, 0
	a.due = turnEnd
	if t == nil {
		return
	}
	if deadline, ok := m.context().Deadline(); ok {
		if left := time.Until(deadline); left < nearDeadline {
			a.due = min(a.due, now().add(left))
		}
	}
	if t != a.thread || a.due == never {
		a.silence()
	}
	if a.due != never {
		a.ring(t)
		m.watched = true
	}
}

func (a *alarm) ring(t *thread) {
	a.thread = t
	t.signalBy(a.due)
}

// silence must come before the thread runs any code but the guest's and ours. It returns
// the thread, or nil if no alarm was set.
func (a *alarm) silence() *thread {
	t := a.thread
	if t != nil {
		a.thread = nil
		t.cancelAlarm()
	}
	return t
}

// restore undoes silence after a call to Go. If the goroutine is on another thread by now,
// the guest's check-in will move the alarm.
func (a *alarm) restore(t *thread) {
	if t != nil && a.due != never && a.hostCalls < maxAlarmedHostCalls {
		a.hostCalls++
		a.ring(t)
	}
}

// endAlarm ends the alarm of a call from Go, and has the next one check in for its own.
func (m *Machine) endAlarm() {
	a := &m.alarm
	a.silence()
	if a.due != never && a.calls < maxAlarmedCalls {
		a.calls++
		a.forcedCheckIn = true
		m.runner.Store(0)
	}
	a.due = never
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
