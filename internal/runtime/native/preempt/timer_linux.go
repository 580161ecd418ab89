//go:build amd64 || arm64

package preempt

import (
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A timer is the kernel's name for a POSIX timer.
type timer int32

// sigevent is the kernel's structure.
type sigevent struct {
	value                  *atomic.Uint32 // where the handler counts a tick; nil if the signal is none
	signal, notify, thread int32
	_                      [11]int32
}

// newTimer has the thread signalled at each period of a clock. With a period of 0 it is not set yet.
func (t *Thread) newTimer(clock uintptr, period time.Duration) (timer, error) {
	const toThread = 4 // SIGEV_THREAD_ID
	event := sigevent{signal: int32(Signal), notify: toThread, thread: int32(t.id)}
	if period != 0 {
		event.value = &t.ticks
	}
	var id timer
	_, _, errno := unix.RawSyscall(unix.SYS_TIMER_CREATE, clock, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&id)))
	if errno != 0 {
		return 0, os.NewSyscallError("timer_create", errno)
	}
	if err := id.set(period, period); err != nil {
		id.delete()
		return 0, err
	}
	return id, nil
}

// set starts the timer or, if first is 0, stops it.
func (id timer) set(first, period time.Duration) error {
	setting := unix.ItimerSpec{Interval: unix.NsecToTimespec(int64(period)), Value: unix.NsecToTimespec(int64(first))}
	_, _, errno := unix.RawSyscall6(unix.SYS_TIMER_SETTIME, uintptr(id), 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
	if errno != 0 {
		return os.NewSyscallError("timer_settime", errno)
	}
	return nil
}

func (id timer) isSet() bool {
	var setting unix.ItimerSpec
	_, _, errno := unix.RawSyscall(unix.SYS_TIMER_GETTIME, uintptr(id), uintptr(unsafe.Pointer(&setting)), 0)
	return errno == 0 && setting.Value.Nano() != 0
}

func (id timer) delete() {
	_, _, _ = unix.RawSyscall(unix.SYS_TIMER_DELETE, uintptr(id), 0, 0) // it exists
}
