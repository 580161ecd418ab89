package pressure

import (
	"runtime"
	"sync"
	"sync/atomic"
)

var cycles atomic.Uint64

// Cycles returns a number that grows soon after each of Go's collections.
func Cycles() uint64 {
	watchCycles()
	return cycles.Load()
}

var watchCycles = sync.OnceFunc(plantSentinel)

// plantSentinel makes garbage whose cleanup tells of the next collection.
func plantSentinel() {
	// Having a pointer keeps it from sharing an allocation with live objects.
	sentinel := new(*byte)
	runtime.AddCleanup(sentinel, func(struct{}) {
		cycles.Add(1)
		plantSentinel()
	}, struct{}{})
}
