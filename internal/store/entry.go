package store

import (
	"context"
	"errors"
	"time"

	"github.com/tamarack/tamarack/internal/sys"
	"github.com/tamarack/tamarack/internal/trap"
)

// The reasons for which a store cannot be entered.
var (
	ErrClosed = errors.New("use of a closed store, memory or snapshot")
	ErrBusy   = errors.New("the store is in use by another call; give each goroutine its own, and in a host function pass on the caller's Context")
)

// The values of Store.state.
const (
	idle = iota
	entered
	freed
)

// maxDepth bounds the recursion between host and guest, which runs on Go's stack.
const maxDepth = 1000

// Enter claims the store until Leave, which must be deferred. It succeeds if the
// store is idle, or if ctx comes from the host function that the store is
// waiting for. Any goroutine may call it.
func (s *Store) Enter(ctx context.Context) (*Caller, error) {
	if s.state.CompareAndSwap(idle, entered) {
		return &s.outermost, nil
	}
	return s.reenter(ctx)
}

// TryEnter is Enter for a store that is idle, and else returns false. LeaveOutermost
// ends the entry.
func (s *Store) TryEnter() bool { return s.state.CompareAndSwap(idle, entered) }

func (s *Store) reenter(ctx context.Context) (*Caller, error) {
	if s.closing.Load() {
		return nil, ErrClosed
	}
	l, ok := ctx.Value(s).(*lease)
	if !ok || !l.borrow() {
		return nil, ErrBusy
	}
	outer := s.level
	if outer.depth == maxDepth {
		l.giveBack()
		return nil, &Trap{Code: trap.StackExhausted}
	}
	if outer.inner == nil {
		outer.inner = &Caller{store: s, outer: outer, depth: outer.depth + 1}
	}
	s.level = outer.inner
	s.level.borrowed = l
	return s.level, nil
}

// Leave ends the entry that returned c.
func (c *Caller) Leave() {
	if c.active {
		c.Finish() // a host function has panicked
	}
	s := c.store
	if c.outer != nil {
		s.level = c.outer
		c.borrowed.giveBack()
		return
	}
	s.LeaveOutermost()
}

// LeaveOutermost ends an entry by TryEnter.
// No host function may be unfinished.
func (s *Store) LeaveOutermost() {
	sys.StoreRelease(&s.state, idle)
	if s.closing.Load() {
		s.freeIfIdle()
	}
}

// Close frees the store: at once if it is idle, or else when it is left, which
// Poll hastens. Any goroutine may call it, any number of times.
func (s *Store) Close() {
	if !s.closing.CompareAndSwap(false, true) {
		return
	}
	close(s.closed)
	if s.freeIfIdle(); s.state.Load() != freed {
		if m, ok := s.Machine.(Interrupter); ok {
			m.Interrupt()
		}
		// Leave has no fence, so one that is under way may have missed the flag
		// while its own store was not visible yet.
		time.AfterFunc(time.Millisecond, s.freeIfIdle)
	}
}

//go:noinline
func (s *Store) freeIfIdle() {
	if s.state.CompareAndSwap(idle, freed) {
		s.free()
	}
}

// Closed returns a channel that Close closes. Any goroutine may call it.
func (s *Store) Closed() <-chan struct{} { return s.closed }

// Poll returns the reason, if there is one, for which a guest must stop: the
// store is being closed, or ctx is done. Any goroutine may call it.
func (s *Store) Poll(ctx context.Context) error {
	if s.closing.Load() {
		return ErrClosed
	}
	return ctx.Err()
}
