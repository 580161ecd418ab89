package native_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/tamarack/tamarack/internal/runtime/native/code"
	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
	"github.com/tamarack/tamarack/internal/runtime/native/preempt"
)

// holdBackground keeps the lazy modules that are loaded during a test in pieces.
func holdBackground(t testing.TB) {
	was := code.HoldBackground.Swap(true)
	t.Cleanup(func() { code.HoldBackground.Store(was) })
}

func monitorRuns() bool {
	runs, _ := preempt.Status()
	return runs
}

// timedThreads returns the number of threads that have timers.
func timedThreads() int {
	_, threads := preempt.Status()
	return threads
}

// storm ties the test to its thread, and has the kernel interrupt that at a short period until
// the test ends.
func storm(t *testing.T, period time.Duration) {
	runtime.LockOSThread()
	if err := fiber.CheckTicks(); err != nil {
		t.Skip("skipped: guests get no signals here:", err)
	}
	t.Cleanup(must(preempt.CurrentThread().SignalEvery(period)))
}

// freeCodeSpace returns the bytes of address space that guarded code can still take.
func freeCodeSpace(t *testing.T) int {
	_, _, free, err := code.Arena()
	if err != nil {
		t.Skip("skipped: code has no arena here:", err)
	}
	return free
}
