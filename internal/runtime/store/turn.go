package store

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// Calls take turns in a concurrent store. One that finds the store in use gets in by one of three ways:
//
//   - If it comes from the host function that the store is waiting for, on that function's own
//     goroutine, it nests as it would with a lease.
//   - If the store is waiting for any other host function, which may in turn be waiting for this
//     call, it displaces that: it parks the function's fiber from outside. The function finds out
//     when it returns, and then queues for the store.
//   - If a guest is running, it queues.
//
// Both of the first two borrow the store from the innermost level, so they exclude each other and
// any lease. A guest pays nothing for this: it does not look at the queue when it calls the host,
// so the first in the queue looks from time to time whether it has.

// A waiter is a place in the queue for a store.
type waiter struct {
	fiber   *fiber        // that is parked, or nil for a new call
	granted atomic.Bool   // it has the store
	wake    chan struct{} // tells that it has the store, or has become the first
}

// The first waiter looks at growing intervals between these.
const (
	leastPatience = 20 * time.Microsecond
	mostPatience  = time.Millisecond
)

// TryNest is the first way of takeTurn without its locking, for the usual case in which no other
// goroutine could be borrowing from the host function. It takes the current goroutine.
func (s *Store) TryNest(here goabi.Goroutine) bool {
	outer := s.innermost.Load()
	if !s.Concurrent || !outer.isHosting(here) || outer.lent != nil || outer.shared.Load() {
		return false
	}
	// Whoever sets shared passes a barrier, and so either is seen here or sees usedHere.
	raw.StoreRelease(&outer.lending.usedHere, 1)
	if outer.shared.Load() || outer.inner == nil {
		raw.StoreRelease(&outer.lending.usedHere, 0)
		return false
	}
	s.setLevel(outer.inner)
	return true
}

// takeTurn enters a concurrent store that another call has.
func (s *Store) takeTurn(ctx context.Context, via *Instance) error {
	outer := s.innermost.Load()
	if outer.isHosting(goabi.Current()) && outer.lending.borrow(outer.lending.term()) {
		return s.nest(outer)
	}
	if s.countParked() >= s.maxDepth() {
		return &Trap{Code: trap.StackExhausted} // Without a way to tell goroutines apart, recursion ends here.
	}
	ctx = s.Heeded(ctx)
	if s.await(nil, ctx.Done(), s.Closed(via)) {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return &Stopped{Err: err}
	}
	return ErrClosed
}

// isHosting reports whether the current goroutine, here, is inside a host function of l.
func (l *Level) isHosting(here goabi.Goroutine) bool {
	return l.InHost() && here != 0 && uintptr(here) == l.goroutine.Load()
}

func (s *Store) countParked() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.parked())
}

// await queues for the store on behalf of a parked fiber, or with nil of a new call. It returns
// true once that has the store, and false if one of the channels is closed before.
func (s *Store) await(f *fiber, done, closed <-chan struct{}) bool {
	w := &waiter{fiber: f, wake: make(chan struct{}, 1)}
	s.enqueue(w)
	for patience := leastPatience; ; patience = min(2*patience, mostPatience) {
		var again <-chan time.Time
		if s.isFirst(w) {
			s.vacate()
			if !w.granted.Load() {
				again = time.After(patience)
			}
		}
		if w.granted.Load() {
			return true
		}
		select {
		case <-w.wake:
			patience = leastPatience
		case <-again:
		case <-done:
			return !s.withdraw(w)
		case <-closed:
			return !s.withdraw(w)
		}
	}
}

// vacate has the store handed to the first in the queue, unless a call is still using it.
func (s *Store) vacate() {
	s.attend()
	if s.Concurrent && s.alerts.Load()&alertQueue != 0 {
		s.innermost.Load().displace()
	}
}

func (s *Store) enqueue(w *waiter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.needParking()
	p.queue = append(p.queue, w)
	s.alerts.Or(alertQueue)
}

func (s *Store) isFirst(w *waiter) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := s.parking.queue
	return len(queue) > 0 && queue[0] == w
}

// withdraw takes w out of the queue, and returns false if it has the store already.
func (s *Store) withdraw(w *waiter) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.Index(s.parking.queue, w)
	if i >= 0 {
		s.dequeue(i)
	}
	return i >= 0
}

// dequeue needs mu.
func (s *Store) dequeue(i int) {
	p := s.parking
	p.queue = slices.Delete(p.queue, i, i+1)
	if len(p.queue) == 0 {
		s.alerts.And(^uint32(alertQueue))
	} else if i == 0 {
		p.queue[0].signal()
	}
}

func (w *waiter) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// handOver gives a store that is claimed for tidying to the waiter that has waited longest.
func (s *Store) handOver() {
	next := s.parking.queue[0]
	s.dequeue(0)
	if next.fiber != nil {
		s.unpark(next.fiber)
	}
	s.state.Store(entered)
	next.granted.Store(true)
	next.signal()
}

// borrowFromHost borrows the store from l's host function, if that is running and has it. On
// success the caller holds visiting for reading.
func (l *Level) borrowFromHost() bool {
	if !l.InHost() {
		return false
	}
	l.holdReturn()
	borrowed := l.InHost() && l.lending.borrow(l.lending.term())
	if !borrowed {
		l.visiting.RUnlock()
	}
	return borrowed
}

// displace parks the fiber of l, if the store is waiting for a host function of l.
func (l *Level) displace() {
	if l.borrowFromHost() {
		defer l.visiting.RUnlock()
		l.displaced.Store(l.store.park())
	}
}

// reclaim waits for those who visit l. If l has been displaced, it then waits until l's fiber has
// the store again, and returns true: the caller has borrowed the store from l.
func (l *Level) reclaim() (borrowed bool) {
	if !l.shared.Load() {
		return false
	}
	l.visiting.Lock()
	parked := l.displaced.Swap(nil)
	l.visiting.Unlock()
	if parked == nil {
		return false
	}
	l.store.resume(parked)
	return true
}

// Interject runs work with the store to itself, for a caller that has no context to enter with. It
// can while the store is idle or waiting for a host function. Otherwise it is like Enter.
func (s *Store) Interject(work func() error) error {
	if outer := s.innermost.Load(); !s.Concurrent && outer.borrowFromHost() {
		outer.visiting.RUnlock()
		defer outer.lending.giveBack()
		return work()
	}
	level, err := s.Enter(context.Background(), nil)
	if err != nil {
		return err
	}
	defer level.Leave()
	return work()
}
