//go:build !race

package raw

import "runtime"

// fenceAllThreads has every thread of the process pass a full memory fence.
func fenceAllThreads() {
	if systemFence() {
		return
	}
	// Stopping the world does it too, and this is the cheapest public way to ask for that.
	var unused runtime.MemStats
	runtime.ReadMemStats(&unused)
}
