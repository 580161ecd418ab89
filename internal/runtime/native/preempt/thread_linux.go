//go:build amd64 || arm64

package preempt

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
)

// Signal makes a guest yield. Linux never sends it, Go keeps it unblocked on every thread, and
// os/signal can neither ignore it nor displace its handler.
const Signal = unix.SIGSTKFLT

// A Thread is one that has run guarded code. From then on it gets ticks.
type Thread struct {
	id     int
	ticker timer
	err    error // why it has no ticker
	// ticks counts the periods that have ended outside guest code. The signal handler adds to it.
	ticks atomic.Uint32

	alarmMu    sync.Mutex // a goroutine that has moved cancels its alarm from another thread
	alarm      *timer     // made when first needed
	alarmAt    instant
	alarmOwner *alarm // the last to ask for it, and the only one that may cancel it
}

// currentThread needs the monitor's lock.
func currentThread() *Thread {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	id := goabi.ThreadID()
	if known := monitor.threads[id]; known != nil {
		return known
	}
	if monitor.threads == nil {
		monitor.threads = map[int]*Thread{}
	}
	forgetEndedThreads()
	t := &Thread{id: id}
	t.ticker, t.err = t.newTimer(unix.CLOCK_THREAD_CPUTIME_ID, TickPeriod)
	monitor.threads[id] = t
	return t
}

var processID = os.Getpid()

// forgetEndedThreads deletes their timers, which the kernel would keep.
func forgetEndedThreads() {
	for id, t := range monitor.threads {
		hasEnded := unix.Tgkill(processID, id, 0) == unix.ESRCH
		if !hasEnded {
			continue
		}
		t.deleteAlarm()
		if t.err == nil {
			t.ticker.delete()
		}
		delete(monitor.threads, id)
	}
}

func (t *Thread) isCurrent() bool {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return t.id == goabi.ThreadID()
}

func (t *Thread) signal() {
	_ = unix.Tgkill(processID, t.id, Signal) // the thread may have ended
}

// signalBy has the thread signalled once, unless it will be by then. If that fails, its ticks remain.
func (t *Thread) signalBy(at instant, owner *alarm) {
	t.alarmMu.Lock()
	defer t.alarmMu.Unlock()
	t.alarmOwner = owner
	present := now()
	if t.alarmAt > present && t.alarmAt <= at {
		return
	}
	t.alarmAt = max(at, present.add(soonestAlarm))
	if t.alarm == nil {
		made, err := t.newTimer(unix.CLOCK_MONOTONIC, 0)
		if err != nil {
			return
		}
		t.alarm = &made
	}
	_ = t.alarm.set(t.alarmAt.since(present), 0)
}

// cancelAlarm undoes signalBy, unless another fiber has the thread's alarm by now.
func (t *Thread) cancelAlarm(owner *alarm) {
	t.alarmMu.Lock()
	defer t.alarmMu.Unlock()
	if t.alarmOwner != owner {
		return
	}
	t.alarmOwner = nil
	if t.alarm != nil && t.alarmAt > now() {
		_ = t.alarm.set(0, 0) // it fails only for a timer that does not exist
	}
	t.alarmAt = 0
}

func (t *Thread) deleteAlarm() {
	t.alarmMu.Lock()
	defer t.alarmMu.Unlock()
	if t.alarm != nil {
		t.alarm.delete()
		t.alarm = nil
	}
}

// HasAlarm asks the kernel whether the thread's alarm is set.
func (t *Thread) HasAlarm() bool {
	t.alarmMu.Lock()
	defer t.alarmMu.Unlock()
	return t.alarm != nil && t.alarm.isSet()
}

// SignalEvery has the kernel signal the thread at a period of real time, until stop is called.
// Tests use it to interrupt a guest at every instruction, with no second processor.
func (t *Thread) SignalEvery(period time.Duration) (stop func(), err error) {
	made, err := t.newTimer(unix.CLOCK_MONOTONIC, period)
	return made.delete, err
}
