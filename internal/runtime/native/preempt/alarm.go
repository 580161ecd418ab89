package preempt

import (
	"context"
	"time"
)

// A context's timer needs a processor, and while guests hold them all it gets none until
// the scheduler's time slice ends. So a deadline that is nearer than that gets an alarm: a
// timer in the kernel that signals the guest's thread. So does the end of a turn.
//
// A signal cuts short some system calls, so an alarm is set only for as long as the guest has
// the thread. It is silenced before the thread does anything else: run a host function,
// return to the caller, or wait. Only those of WASI's functions that never wait are exempt.
const (
	nearDeadline = 20 * time.Millisecond
	soonestAlarm = 100 * time.Microsecond
)

// An alarm is a fiber's use of its thread's timer.
type alarm struct {
	due    instant // or never
	thread *Thread // whose timer is set, or nil
	// nextMayNeedOne says that this call has an alarm, or that the next may be of a suspect.
	nextMayNeedOne bool

	// Silencing an alarm and setting it again takes two system calls, which would slow a run of
	// short calls a hundredfold. So both ways of setting it again are rationed. If the next call may
	// need an alarm, the end of this one forces it to check in, maxAlarmedCalls times in a
	// row at most. Within a call, the alarm comes back after maxAlarmedHostCalls calls to Go at
	// most. The monitor's next round brings a check-in, and so a new ration.
	calls, hostCalls int
	forcedCheckIn    bool // the next check-in is one that endAlarm has forced
}

const (
	maxAlarmedCalls     = 8
	maxAlarmedHostCalls = 3
)

// setAlarm follows a check-in on a thread, which is nil for checked code.
func (w *Watch) setAlarm(ctx context.Context, t *Thread, turnEnd instant, contended bool) {
	a := &w.alarm
	if !a.forcedCheckIn {
		a.calls = 0
	}
	a.forcedCheckIn, a.hostCalls = false, 0
	a.due = turnEnd
	if t == nil {
		return
	}
	a.due = min(a.due, nearDeadlineOf(ctx))
	if t != a.thread || a.due == never {
		w.SilenceAlarm()
	}
	if a.due != never {
		a.set(t)
	}
	a.nextMayNeedOne = a.due != never || contended
	w.needsEnd = w.needsEnd || a.nextMayNeedOne
}

// nearDeadlineOf returns never unless ctx has a deadline that is near.
func nearDeadlineOf(ctx context.Context) instant {
	deadline, ok := ctx.Deadline()
	if !ok {
		return never
	}
	left := time.Until(deadline)
	if left >= nearDeadline {
		return never
	}
	return now().add(left)
}

func (a *alarm) set(t *Thread) {
	a.thread = t
	t.signalBy(a.due, a)
}

// AlarmIsSet reports whether SilenceAlarm has anything to do.
func (w *Watch) AlarmIsSet() bool { return w.alarm.thread != nil }

// SilenceAlarm must come before the thread runs any code but the guest's and ours. Its result
// is for RestoreAlarm.
func (w *Watch) SilenceAlarm() (silenced *Thread) {
	silenced = w.alarm.thread
	if silenced != nil {
		w.alarm.thread = nil
		silenced.cancelAlarm(&w.alarm)
	}
	return silenced
}

// RestoreAlarm undoes SilenceAlarm before the guest goes on. If the goroutine is on another
// thread by now, it leaves the old one alone, and the check-in sets the alarm.
func (w *Watch) RestoreAlarm(silenced *Thread) {
	a := &w.alarm
	wanted := silenced != nil && a.due != never && a.hostCalls < maxAlarmedHostCalls
	if wanted && silenced.isCurrent() {
		a.hostCalls++
		a.set(silenced)
	}
}

// MissedAlarm reports whether the alarm has come due while the guest was in Go.
func (w *Watch) MissedAlarm() bool { return w.alarm.due != never && now() > w.alarm.due }

// endAlarm ends the alarm of a call from Go, and has the next one check in for its own.
func (w *Watch) endAlarm() {
	a := &w.alarm
	w.SilenceAlarm()
	if a.nextMayNeedOne && a.calls < maxAlarmedCalls {
		a.calls++
		a.forcedCheckIn = true
		w.beacon.Runner.Store(0)
	}
	a.due = never
	a.nextMayNeedOne = false
}

// awaitDeadline is for a guest that has yielded. Past the deadline it gives up its
// processor until ctx has noticed, so that callers find the context done as well.
func awaitDeadline(ctx context.Context) {
	deadline, ok := ctx.Deadline()
	if !ok || time.Now().Before(deadline) {
		return
	}
	// A context of another make may have a deadline that it does not act on.
	select {
	case <-ctx.Done():
	case <-time.After(soonestAlarm):
	}
}
