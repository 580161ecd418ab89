//go:build amd64 || arm64

package native

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
)

// A thread is one that has run a guest. From then on a timer of its own processor
// time signals it every TickPeriod. That lets the scheduler in where its own signal
// is off or ignored and no goroutine can run, and it drives profiles.
type thread struct {
	id    int
	timer timer
	err   error // why it has no timer
	// alarm goes off once, at alarmAt. It is made when first needed.
	alarmMu sync.Mutex // a goroutine that has moved cancels its alarm from another thread
	alarm   *timer
	alarmAt instant
	// ticks counts the periods that have ended outside guest code.
	ticks atomic.Uint32
}

// currentThread needs the monitor's lock.
func currentThread() *thread {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	id := goabi.ThreadID()
	if t := monitor.threads[id]; t != nil {
		return t
	}
	if monitor.threads == nil {
		monitor.threads = map[int]*thread{}
	}
	forgetEndedThreads()
	t := &thread{id: id}
	t.timer, t.err = t.newTimer(unix.CLOCK_THREAD_CPUTIME_ID, TickPeriod)
	monitor.threads[id] = t
	return t
}

// forgetEndedThreads deletes their timers, which the kernel would keep.
func forgetEndedThreads() {
	for key, t := range monitor.threads {
		if unix.Tgkill(processID, t.id, 0) != unix.ESRCH {
			continue
		}
		t.deleteAlarm()
		if t.err == nil {
			t.timer.delete()
		}
		delete(monitor.threads, key)
	}
}

var processID = os.Getpid()

func (t *thread) signal() { _ = unix.Tgkill(processID, t.id, interruptSignal) } // the thread may have ended

// sigevent is the kernel's structure.
type sigevent struct {
	value                  *atomic.Uint32 // nil if the signal is no tick
	signal, notify, thread int32
	_                      [11]int32
}

// A timer is the kernel's name for one.
type timer int32

// signalBy has the thread signalled once, unless it will be by then. If that fails, its ticks remain.
func (t *thread) signalBy(at instant) {
	t.alarmMu.Lock()
	defer t.alarmMu.Unlock()
	present := now()
	if t.alarmAt > present && t.alarmAt <= at {
		return
	}
	t.alarmAt = max(at, present.add(soonestAlarm))
	if t.alarm == nil {
		id, err := t.newTimer(unix.CLOCK_MONOTONIC, 0)
		if err != nil {
			return
		}
		t.alarm = &id
	}
	_ = t.alarm.set(t.alarmAt.since(present), 0)
}

// cancelAlarm undoes signalBy.
func (t *thread) cancelAlarm() {
	t.alarmMu.Lock()
	defer t.alarmMu.Unlock()
	if t.alarm != nil && t.alarmAt > now() {
		_ = t.alarm.set(0, 0) // it fails only for a timer that does not exist
	}
	t.alarmAt = 0
}

func (t *thread) deleteAlarm() {
	t.alarmMu.Lock()
	defer t.alarmMu.Unlock()
	if t.alarm != nil {
		t.alarm.delete()
		t.alarm = nil
	}
}

// newTimer has the thread signalled at each period of a clock, unless that is 0.
func (t *thread) newTimer(clock uintptr, period time.Duration) (id timer, err error) {
	const toThread = 4 // SIGEV_THREAD_ID
	event := sigevent{signal: int32(interruptSignal), notify: toThread, thread: int32(t.id)}
	if period != 0 {
		event.value = &t.ticks
	}
	if _, _, errno := unix.RawSyscall(unix.SYS_TIMER_CREATE, clock, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&id))); errno != 0 {
		return 0, os.NewSyscallError("timer_create", errno)
	}
	if err := id.set(period, period); err != nil {
		id.delete()
		return 0, err
	}
	return id, nil
}

func (id timer) set(first, period time.Duration) error {
	setting := unix.ItimerSpec{Interval: unix.NsecToTimespec(int64(period)), Value: unix.NsecToTimespec(int64(first))}
	if _, _, errno := unix.RawSyscall6(unix.SYS_TIMER_SETTIME, uintptr(id), 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0); errno != 0 {
		return os.NewSyscallError("timer_settime", errno)
	}
	return nil
}

func (id timer) delete() { _, _, _ = unix.RawSyscall(unix.SYS_TIMER_DELETE, uintptr(id), 0, 0) } // it exists

// pauseTimer serves pause. Go's own timers round up to a millisecond in an idle process,
// and follow a false clock if the monitor was started under testing/synctest.
var pauseTimer = sync.OnceValues(func() (int, *os.File) {
	fd, _ := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	return fd, os.NewFile(uintptr(fd), "timerfd") // nil after an error
})

// pause sleeps. Only one goroutine may at a time.
func pause(d time.Duration) {
	if fd, file := pauseTimer(); unix.TimerfdSettime(fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil) == nil {
		var expirations [8]byte
		if _, err := file.Read(expirations[:]); err == nil {
			return
		}
	}
	time.Sleep(d)
}
