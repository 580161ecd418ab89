package preempt

import (
	"context"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// A Beacon is the part of a fiber's state that the assembly shares with other threads. It is
// outside Go's heap.
type Beacon struct {
	// GoSP is the goroutine's stack pointer while guest code is running or about to, and else 0.
	GoSP atomic.Uintptr
	// Runner is the id of the thread that has checked in or, for checked code, its goroutine.
	// When it is 0, the next way into the guest must check in.
	Runner atomic.Uint64
	// Polls is the counter of the method ByCounter.
	Polls atomic.Int64
}

// A Method is a way to interrupt a guest.
type Method uint8

const (
	// BySignal sends a signal to the guest's thread, whose handler makes the guest yield.
	BySignal Method = iota
	// ByStackGuard is for code that polls its goroutine's stack guard. Go's scheduler poisons that
	// word when it wants a turn, and so do we. The prologue of the next Go function restores it.
	ByStackGuard
	// ByCounter is for code that counts its polls down, and yields when the count is negative. It
	// needs no help from anybody, which matters while Go has stopped all other goroutines.
	ByCounter
)

// pollsPerYield makes a tight loop yield about every 20 µs, and the slowest code every 20 ms.
const pollsPerYield = 1 << 15

// An Owner is what a fiber belongs to.
type Owner interface {
	// NeedRest says that the fiber has a stack, and that nobody is watching it any more.
	NeedRest()
}

// A Watch is the means to interrupt the calls on one fiber. Init prepares it. Only the goroutine
// that is using the fiber may call its methods, except for Interrupt.
type Watch struct {
	method Method
	owner  Owner

	// Callee is the address of the function that Go has called last. The fiber sets it.
	Callee uint64

	// Only that goroutine uses these.
	needsEnd   bool
	unregister func() bool // undoes context.AfterFunc; nil until the call first registers
	alarm      alarm

	// The monitor's lock guards the rest.
	beacon     *Beacon         // nil unless the fiber has a stack and has checked in
	thread     *Thread         // that has checked in, for BySignal
	goroutine  goabi.Goroutine // likewise, for ByStackGuard
	listed     bool            // it is on the monitor's list
	registered bool            // the monitor may drop it; from register until Interrupt or the call's end
	active     bool            // see recount
	turn       turn
}

// Init prepares the zero Watch.
func (w *Watch) Init(method Method, owner Owner) {
	w.method, w.owner = method, owner
	w.alarm.due, w.turn.end = never, never
}

// CheckIn records that the current thread is about to run the guest, for a call with the given
// context. It returns the address of the word that checked code must poll.
func (w *Watch) CheckIn(ctx context.Context, beacon *Beacon) (yieldFlag uintptr) {
	monitor.Lock()
	w.beacon = beacon
	yieldFlag = w.recordRunner()
	if !w.registered {
		w.enlist()
	}
	thread := w.thread
	turnEnd := w.turnEnd()
	contended := monitor.contended
	monitor.Unlock()

	w.setAlarm(ctx, thread, turnEnd, contended) // a system call, for which others should not wait
	return yieldFlag
}

func (w *Watch) recordRunner() (yieldFlag uintptr) {
	if w.method == BySignal {
		w.thread = currentThread()
		w.beacon.Runner.Store(uint64(w.thread.id))
		return 0
	}
	g := goabi.Current()
	w.beacon.Runner.Store(uint64(g))
	if w.method == ByCounter {
		return uintptr(raw.Address(&w.beacon.Polls))
	}
	w.goroutine = g
	return g.StackGuard()
}

// CheckOut must precede giving up the stack that holds the beacon.
func (w *Watch) CheckOut() {
	monitor.Lock()
	defer monitor.Unlock()
	if w.beacon != nil {
		w.beacon.Runner.Store(0)
		w.beacon = nil
		w.recount()
	}
}

// Interrupt makes the guest yield soon, if it is running. Any goroutine may call it at any time.
func (w *Watch) Interrupt() {
	monitor.Lock()
	defer monitor.Unlock()
	if w.beacon == nil {
		return
	}
	// An interrupt has no effect on the way into or out of guest code, so the monitor
	// must go on sending them.
	w.registered = false
	w.beacon.Runner.Store(0)
	w.interruptGuestCode()
	w.enlist()
}

// interruptGuestCode does nothing, and returns false, unless the guest's own code is running.
// It needs the monitor's lock.
func (w *Watch) interruptGuestCode() (sent bool) {
	if w.beacon.GoSP.Load() == 0 {
		return false
	}
	switch w.method {
	case BySignal:
		w.thread.signal()
	case ByStackGuard:
		w.goroutine.Preempt()
	case ByCounter:
		w.beacon.Polls.Store(-1) // if the guest's own store undoes this, it still yields soon
	}
	return true
}

// Yielded is for a guest that has been interrupted, or has missed its alarm. The caller then
// polls ctx and, if the call is to go on, calls TakeTurns and CheckIn.
func (w *Watch) Yielded(ctx context.Context) {
	if w.method == ByCounter {
		w.beacon.Polls.Store(pollsPerYield)
	}
	w.register(ctx)
	w.SilenceAlarm()
	awaitDeadline(ctx)
}

// register has the call interrupted once ctx is done, and takes it off the monitor's hands.
// Whatever an earlier Interrupt was for, the poll that follows will see it.
func (w *Watch) register(ctx context.Context) {
	monitor.Lock()
	w.registered = true
	w.recount()
	monitor.Unlock()

	if w.unregister == nil {
		w.unregister = context.AfterFunc(ctx, w.Interrupt)
		w.needsEnd = true
	}
}

// EndCall must come when a call ends, and before a nested one with another context begins.
// It is small enough to be inlined.
func (w *Watch) EndCall() {
	if w.needsEnd {
		w.endCall()
	}
}

func (w *Watch) endCall() {
	w.needsEnd = false
	w.endAlarm()
	if w.unregister == nil {
		return
	}
	w.unregister()
	w.unregister = nil
	w.owner.NeedRest() // the monitor has dropped this watch already

	monitor.Lock()
	defer monitor.Unlock()
	w.registered = false
	w.turn = turn{end: never}
	w.recount()
	w.beacon.Runner.Store(0)
}
