package native

import "testing"

// HoldBackground keeps the lazy modules that are loaded during a test in pieces.
func HoldBackground(t testing.TB) {
	was := holdBackground.Swap(true)
	t.Cleanup(func() { holdBackground.Store(was) })
}

// MonitorRuns reports whether the monitor's goroutine exists.
func MonitorRuns() bool {
	monitor.Lock()
	defer monitor.Unlock()
	return monitor.running
}

// Threads returns the number of threads that have timers.
func Threads() int {
	monitor.Lock()
	defer monitor.Unlock()
	return len(monitor.threads)
}
