package store

import (
	"iter"
	"slices"
)

// A fiber is a guest stack with the state of the calls on it. One fiber at a time has the
// store, and an ordinary call borrows that one.
//
// A host function that is about to block can park its fiber. The store is then idle, and
// serves other calls on another fiber. When the host function is done, its fiber waits its
// turn for the store. That is not parallelism: only one guest runs in a store at any time.
// To a parked guest, it is as if its host function had made those other calls.
//
// The collector scans every fiber, and so does a sweep. The store is not freed while one is parked.
type fiber struct {
	machine     Machine
	outermost   Level
	innermost   *Level // while it is parked
	mustResweep bool   // a sweep may have spared something for its sake
}

// A parking holds the fibers of a store besides the one that has it.
type parking struct {
	parked []*fiber
	queue  []*waiter // for the store, in order
	spare  *fiber    // that no call is on, or nil
}

// needParking needs mu.
func (s *Store) needParking() *parking {
	if s.parking == nil {
		s.parking = new(parking)
	}
	return s.parking
}

// parked returns the fibers whose calls are blocked.
func (s *Store) parked() []*fiber {
	if s.parking == nil {
		return nil
	}
	return s.parking.parked
}

// parkedLevels yields the levels of all parked calls.
func (s *Store) parkedLevels() iter.Seq[*Level] {
	return func(yield func(*Level) bool) {
		for _, f := range s.parked() {
			for level := f.innermost; level != nil; level = level.outer {
				if !yield(level) {
					return
				}
			}
		}
	}
}

func (s *Store) initFiber(f *fiber) *fiber {
	f.outermost.store = s
	f.innermost = &f.outermost
	f.machine = s.newMachine(s)
	return f
}

// Machine returns the machine of the fiber that has the store.
func (s *Store) Machine() Machine { return s.fiber.machine }

// switchTo gives the store to f. The caller holds mu, and has claimed the store.
func (s *Store) switchTo(f *fiber) {
	s.fiber.innermost = s.level
	s.fiber = f
	s.setLevel(f.innermost)
	s.NextEpoch()
}

// Park runs wait with the store open to other calls, and returns once it has the store
// again. Meanwhile c reaches nothing of the store, as if its host function had returned.
// Contexts that it has lent before lose their right to enter for good. The caller must be
// that function's own goroutine.
func (c *Caller) Park(wait func()) error {
	if !c.IsRunning() {
		return ErrReturned
	}
	level := c.pool.level
	s := level.store
	if level.reclaim() {
		level.lending.giveBack()
	}
	if level.lending.isBorrowed() {
		return ErrBusy // a nested call is under way
	}
	level.Finish()
	parked := s.park()
	defer func() {
		s.resume(parked)
		level.markRunning(c)
	}()
	wait()
	return nil
}

// park leaves the store with another fiber ready for the next call, and returns the old one.
func (s *Store) park() *fiber {
	s.mu.Lock()
	p := s.needParking()
	parked, next := s.fiber, p.spare
	if next == nil {
		next = s.initFiber(new(fiber))
	}
	p.spare = nil
	p.parked = append(p.parked, parked)
	s.switchTo(next)
	s.mu.Unlock()

	s.LeaveOutermost()
	return parked
}

// resume waits until f has the store.
func (s *Store) resume(f *fiber) { s.await(f, nil, nil) }

// unpark gives the store to a parked fiber. The caller holds mu, and has claimed the store.
func (s *Store) unpark(f *fiber) {
	p := s.parking
	i := slices.Index(p.parked, f)
	p.parked = slices.Delete(p.parked, i, i+1)
	if p.spare != nil {
		p.spare.rest()
	}
	if f.mustResweep {
		f.mustResweep = false
		s.alerts.Or(alertSweep)
	}
	p.spare = s.fiber
	s.switchTo(f)
}

// restFibers is fiber.rest for those that no call is on.
func (s *Store) restFibers() {
	s.fiber.rest()
	if p := s.parking; p != nil && p.spare != nil {
		p.spare.rest()
		p.spare = nil
	}
}

// rest gives back the fiber's stack, and drops what it has kept of earlier calls.
func (f *fiber) rest() {
	f.machine.Rest()
	for level := &f.outermost; level != nil; level = level.inner {
		level.forget()
	}
}
