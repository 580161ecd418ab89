package native

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/tamarack/tamarack/internal/base/pressure"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// Guest code checks nothing, so it takes a signal to make it poll, and entry has no
// time to arrange one. Instead, on every way into a guest the assembly compares the
// current thread with control.runner, and has the machine check in if they differ.
//
// A machine that has checked in is on the monitor's list. At each round the monitor
// clears control.runner. If it is still clear at the next, the guest has either not
// been entered since, and is dropped, or not left, and is signalled. A call that has
// been signalled once arms context.AfterFunc, and needs the monitor no longer.
//
// The monitor is a goroutine. Where none can run, the threads' own timers remain.

// monitorPeriod is half the longest time for which a call goes unarmed.
const monitorPeriod = 600 * time.Microsecond

// idleRounds is how long the monitor outlasts its list, so that it is not started anew
// for each of a series of short-lived stores.
const idleRounds = 4

var monitor struct {
	sync.Mutex
	list    []*watch
	running bool
	// active counts the machines that are on the list or armed, and arrivals how often one has become so.
	active, processors int
	arrivals           uint64
	wary               bool // see turn.go
	waryUntil          instant
	threads            map[int]*thread // by id
}

// A watch is what other goroutines see of a machine. The monitor's lock guards it.
type watch struct {
	store     *store.Store
	control   *control // nil unless the machine has a stack and has checked in
	thread    *thread
	goroutine goabi.Goroutine // in place of thread, in mode Checked
	listed    bool
	armed     bool // the call will be interrupted if it must stop
	active    bool
	turn      turn
}

// recount must follow each change to control, listed or armed.
func (w *watch) recount() {
	switch active := w.control != nil && (w.listed || w.armed); {
	case active && !w.active:
		w.active, monitor.active, monitor.arrivals = true, monitor.active+1, monitor.arrivals+1
	case !active && w.active:
		w.active, monitor.active = false, monitor.active-1
	}
}

// checkIn makes the current thread the one that runs the guest.
func (m *Machine) checkIn() {
	m.followSampler()
	w := &m.watch
	monitor.Lock()
	w.control = m.control
	if m.mode == Guarded {
		w.thread = currentThread()
		m.runner.Store(uint64(w.thread.id))
	} else {
		m.checkInGoroutine()
	}
	if !w.armed {
		w.enlist()
	}
	thread, turnEnd := w.thread, w.turnEnd()
	monitor.Unlock()

	m.setAlarm(thread, turnEnd) // a system call, for which others should not wait
}

func (m *Machine) checkInGoroutine() {
	g := goabi.Current()
	if m.mode == Checked {
		m.watch.goroutine = g
	}
	if m.mode == Checked {
		m.setYieldFlag(g.StackGuard())
	} else {
		m.setYieldFlag(uintptr(raw.Address(&m.polls)))
	}
	m.runner.Store(uint64(g))
}

// checkOut must precede giving up the stack.
func (m *Machine) checkOut() {
	monitor.Lock()
	defer monitor.Unlock()
	m.watch.control = nil
	m.watch.recount()
	m.runner.Store(0)
}

func (w *watch) enlist() {
	if !w.listed {
		w.listed, monitor.list = true, append(monitor.list, w)
	}
	if w.recount(); !monitor.running {
		monitor.running, monitor.processors = true, runtime.GOMAXPROCS(0)
		go runMonitor()
	}
}

// signal interrupts the guest, if its own code is running. A thread in a host function
// is spared, since a signal would cut short some system calls.
func (w *watch) signal() (sent bool) {
	switch {
	case w.control.goSP.Load() == 0:
		return false
	case w.thread != nil:
		w.thread.signal()
	case w.goroutine != 0:
		w.goroutine.Preempt()
	default:
		w.control.polls.Store(-1) // if the guest's own store undoes this, it still yields soon
	}
	return true
}

// Interrupt implements store.Machine.
func (m *Machine) Interrupt() {
	monitor.Lock()
	defer monitor.Unlock()
	if w := &m.watch; w.control != nil {
		// A signal has no effect on the way into or out of guest code, so the
		// monitor must go on sending them.
		w.armed = false
		w.control.runner.Store(0)
		w.signal()
		w.enlist()
	}
}

// arm has the current call interrupted once ctx is done. The guest must poll after it.
func (m *Machine) arm(ctx context.Context) {
	monitor.Lock()
	m.watch.armed = true
	m.watch.recount()
	monitor.Unlock()
	m.stopWaiting = context.AfterFunc(ctx, m.Interrupt)
	m.watched = true
}

// unwatch ends the arming and the alarm of a call, before another context takes over.
func (m *Machine) unwatch() {
	m.watched = false
	m.endAlarm()
	if m.stopWaiting != nil {
		m.disarm()
	}
}

func (m *Machine) disarm() {
	m.stopWaiting()
	m.stopWaiting = nil
	m.store.NeedRest() // the monitor, which would tell the janitor, has dropped this machine
	monitor.Lock()
	defer monitor.Unlock()
	m.watch.armed, m.watch.turn = false, turn{end: never}
	m.watch.recount()
	m.runner.Store(0)
}

func runMonitor() {
	for idle := 0; ; {
		pause(monitorPeriod)
		monitor.Lock()
		if idle++; len(monitor.list) > 0 {
			idle = 0
		}
		monitor.list = slices.DeleteFunc(monitor.list, (*watch).visit)
		monitor.wary = monitor.wary && now() < monitor.waryUntil && idle < idleRounds
		monitor.running, monitor.processors = idle < idleRounds, runtime.GOMAXPROCS(0)
		monitor.Unlock()
		if idle == idleRounds {
			return
		}
	}
}

func (w *watch) visit() (drop bool) {
	hasStack := w.control != nil
	w.listed = hasStack && !w.armed && (w.control.runner.Swap(0) != 0 || w.signal())
	w.recount()
	if hasStack && !w.listed {
		w.store.NeedRest()
	}
	return !w.listed
}

// The monitor's list keeps a store alive for two rounds after its last call, by when a
// collection that looks for forgotten ones would be over.
func init() { pressure.BeforeCollecting(dropIdleWatches) }

// dropIdleWatches is two rounds of the monitor with no pause between them.
func dropIdleWatches() {
	round := func() {
		monitor.Lock()
		defer monitor.Unlock()
		monitor.list = slices.DeleteFunc(monitor.list, (*watch).visit)
	}
	round()
	raw.Barrier() // a guest that has just passed its check of the runner must be seen to run
	round()
}
