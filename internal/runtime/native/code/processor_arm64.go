package code

import (
	"sync"
	"time"
)

// SuitsProcessor is true, since Go itself needs all that compiled code does.
func SuitsProcessor() bool { return true }

// An arm64 processor may run instructions that it fetched before they were written, even
// once the caches agree. So each thread must drop its pipeline between the writing of code
// and running it. Linux can make all threads do that at once: see flushPipelines. Until it
// has, and on other systems, a thread does it itself whenever it passes from Go to a guest.
// That is the only way by which it reaches a whole module that is new to it.

// EntriesNeedNoSync is not zero while flushPipelines has followed all code that is
// published. The assembly of package fiber reads it.
var EntriesNeedNoSync uint32

// publishing guards the writes of EntriesNeedNoSync.
var publishing sync.Mutex

// publish makes a whole module that has just been written safe to run on any thread.
func publish(code []byte) {
	flushCode(code)
	stopSyncingSoon()
	publishing.Lock()
	defer publishing.Unlock()
	if EntriesNeedNoSync != 0 && flushPipelines() != nil {
		EntriesNeedNoSync = 0
	}
}

// The first flushPipelines waits milliseconds for the kernel, and holds up the process's
// exit meanwhile. A process that ends within syncingPeriod is spared that.
const syncingPeriod = 50 * time.Millisecond

var stopSyncingSoon = sync.OnceFunc(func() { time.AfterFunc(syncingPeriod, stopSyncing) })

func stopSyncing() {
	if flushPipelines() != nil { // the slow one, which must not keep publish waiting
		return
	}
	publishing.Lock()
	defer publishing.Unlock()
	if flushPipelines() == nil {
		EntriesNeedNoSync = 1
	}
}

// flushCode makes the caches, and this thread, see code that has just been written.
//
//go:noescape
func flushCode(code []byte)
