//go:build amd64 || arm64

package native

import (
	"runtime"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Storm ties the test to its thread, and has the kernel interrupt that at a short
// period until the test ends, which needs no second processor.
func Storm(t *testing.T, period time.Duration) {
	const monotonicClock = 1
	runtime.LockOSThread()
	if err := CheckTicks(); err != nil {
		t.Skip("skipped:", err)
	}
	id, err := lockedThread().newTimer(monotonicClock, period)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(id.delete)
}

// AlarmIsSet asks the kernel about the current thread, to which the goroutine must be locked.
func AlarmIsSet() bool {
	id := lockedThread().alarm
	if id == nil {
		return false
	}
	var setting unix.ItimerSpec
	_, _, errno := unix.RawSyscall(unix.SYS_TIMER_GETTIME, uintptr(*id), uintptr(unsafe.Pointer(&setting)), 0)
	return errno != 0 || setting.Value.Nano() != 0
}

// FreeCodeSpace returns the bytes of address space that code can still take.
func FreeCodeSpace(*testing.T) (bytes int) {
	arena.Lock()
	defer arena.Unlock()
	for _, e := range arena.free {
		bytes += e.end - e.start
	}
	return bytes
}

// HandlesSignals reports whether our handler is installed.
func HandlesSignals() bool {
	var current sigaction
	return setAction(unix.SIGSEGV, nil, &current) != nil || current.handler == signalHandler()
}
