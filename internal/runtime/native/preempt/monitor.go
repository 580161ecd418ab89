package preempt

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/tamarack/tamarack/internal/base/pressure"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// monitorPeriod is the time between two rounds.
const monitorPeriod = 600 * time.Microsecond

// idleRounds is how long the monitor outlasts its list, so that it is not started anew
// for each of a series of short-lived stores.
const idleRounds = 4

var monitor struct {
	sync.Mutex
	list    []*Watch
	running bool
	threads map[int]*Thread // by id

	// The rest is for turn.go.
	active         int    // the watches that are listed or registered
	arrivals       uint64 // how often one has become so
	processors     int    // GOMAXPROCS
	contended      bool
	contendedUntil instant
	suspects       [maxSuspects]suspect
}

// enlist puts w on the monitor's list. It needs the monitor's lock.
func (w *Watch) enlist() {
	if !w.listed {
		w.listed = true
		monitor.list = append(monitor.list, w)
	}
	w.recount()
	if !monitor.running {
		monitor.running = true
		monitor.processors = runtime.GOMAXPROCS(0)
		go runMonitor()
	}
}

// recount must follow each change to beacon, listed or registered. It needs the monitor's lock.
func (w *Watch) recount() {
	active := w.beacon != nil && (w.listed || w.registered)
	switch {
	case active && !w.active:
		monitor.active++
		monitor.arrivals++
	case !active && w.active:
		monitor.active--
	}
	w.active = active
}

func runMonitor() {
	emptyRounds := 0
	for running := true; running; {
		pause(monitorPeriod)

		monitor.Lock()
		emptyRounds++
		if len(monitor.list) > 0 {
			emptyRounds = 0
		}
		visitAll()
		running = emptyRounds < idleRounds
		monitor.running = running
		monitor.contended = monitor.contended && running && now() < monitor.contendedUntil
		monitor.processors = runtime.GOMAXPROCS(0)
		monitor.Unlock()
	}
}

// visitAll is one round. It needs the monitor's lock.
func visitAll() { monitor.list = slices.DeleteFunc(monitor.list, (*Watch).visit) }

func (w *Watch) visit() (drop bool) {
	w.listed = w.needsWatching()
	w.recount()
	if !w.listed && w.beacon != nil {
		w.owner.NeedRest()
	}
	return !w.listed
}

// needsWatching interrupts a guest that has run for the whole of the last round.
func (w *Watch) needsWatching() bool {
	if w.beacon == nil || w.registered {
		return false
	}
	enteredSinceLastRound := w.beacon.Runner.Swap(0) != 0
	return enteredSinceLastRound || w.interruptGuestCode()
}

// The monitor's list keeps a store alive for two rounds after its last call, by when a
// collection that looks for forgotten ones would be over.
func init() { pressure.BeforeCollecting(dropIdleWatches) }

// dropIdleWatches is two rounds of the monitor with no pause between them.
func dropIdleWatches() {
	round := func() {
		monitor.Lock()
		defer monitor.Unlock()
		visitAll()
	}
	round()
	raw.Barrier() // a guest that has just passed its check of the runner must be seen to run
	round()
}

// Status tells whether the monitor's goroutine exists, and how many threads have timers.
func Status() (monitorRuns bool, threads int) {
	monitor.Lock()
	defer monitor.Unlock()
	return monitor.running, len(monitor.threads)
}
