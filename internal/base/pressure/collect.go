package pressure

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// collecting is held during each collection that this package starts.
//
// Nothing here waits on a channel or a timer, because the first user may be inside a
// testing/synctest bubble, which would own those.
var collecting sync.Mutex

func awaitCollection() {
	collecting.Lock()
	defer collecting.Unlock()
}

var letGo atomic.Pointer[func()]

// BeforeCollecting sets a function that drops the references which the runtime itself
// still has to things that were in use a moment ago.
func BeforeCollecting(f func()) { letGo.Store(&f) }

// collect runs a collection and the cleanups that it finds, and reports whether any of those
// has called Found. The caller holds collecting.
func collect() (fruitful bool) {
	start := time.Since(started)
	foundBefore := found.Load()
	if f := letGo.Load(); f != nil {
		(*f)()
	}
	runtime.GC()
	awaitCleanups()
	resetGauges()
	end := time.Since(started)
	recentUntil.Store(int64(end + max(time.Second, 100*(end-start))))
	return found.Load() != foundBefore
}

// recentUntil is when the last collection stops being recent, counted from started. A program
// that closes all that it opens, but whose use goes up and down, collects no more often than that.
var recentUntil atomic.Int64

func collectedRecently() bool { return int64(time.Since(started)) < recentUntil.Load() }

// patience is how often awaitCleanups looks in vain before it gives up, which takes
// some tens of milliseconds. Another package's cleanup may block for good.
const patience = 50_000

// awaitCleanups returns once the cleanups and finalizers that are queued now have run.
func awaitCleanups() {
	samples := []metrics.Sample{
		{Name: "/gc/cleanups/queued:cleanups"}, {Name: "/gc/finalizers/queued:finalizers"},
		{Name: "/gc/cleanups/executed:cleanups"}, {Name: "/gc/finalizers/executed:finalizers"},
	}
	read := func() (queued, executed uint64) {
		metrics.Read(samples)
		return count(samples[0]) + count(samples[1]), count(samples[2]) + count(samples[3])
	}
	queued, executed := read()
	for inVain := 0; executed < queued && inVain < patience; inVain++ {
		runtime.Gosched()
		before := executed
		_, executed = read()
		if executed != before {
			inVain = 0
		}
	}
}

// count is zero for a metric that this release of Go does not have.
func count(sample metrics.Sample) uint64 {
	if sample.Value.Kind() != metrics.KindUint64 {
		return 0
	}
	return sample.Value.Uint64()
}

// Collections that relieve nothing may take one part in wasteShare of the time, and
// wasteBurst at a stretch. A server that is at a limit must refuse its excess quickly.
const (
	wasteShare = 50
	wasteBurst = 500 * time.Millisecond
)

// wastePaidAt is when the time wasted so far will have been earned, counted from started.
var wastePaidAt atomic.Int64

var started = time.Now()

var found atomic.Uint64

// Found is for a cleanup to say that it has released something which was forgotten.
// That tells Relieve that collecting is worth its time.
func Found() { found.Add(1) }

// Relieve is for a caller that is about to refuse a request for lack of something that
// forgotten objects may hold. It collects, and reports whether retry then succeeds.
// The caller must hold no lock that a cleanup needs.
func Relieve(retry func() (ok bool)) bool {
	if !mayWasteTime() {
		return false
	}
	collecting.Lock()
	defer collecting.Unlock()
	// The second collection finds what only a cleanup's argument or a sync.Pool held.
	for range 2 {
		if !mayWasteTime() {
			return false
		}
		start := time.Since(started)
		fruitful := collect()
		relieved := unlocked(retry)
		// A retry may also succeed because somebody has closed something meanwhile.
		if !relieved || !fruitful {
			wasted := time.Since(started) - start
			paidAt := max(start, time.Duration(wastePaidAt.Load())) + wasteShare*wasted
			wastePaidAt.Store(int64(paidAt))
		}
		if relieved {
			return true
		}
	}
	return false
}

// unlocked calls f without holding collecting, since f may add to a gauge.
func unlocked(f func() bool) bool {
	collecting.Unlock()
	defer collecting.Lock()
	return f()
}

func mayWasteTime() bool {
	debt := time.Duration(wastePaidAt.Load()) - time.Since(started)
	return debt <= wasteShare*wasteBurst
}
