package store

import (
	"context"
	"errors"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// A store serves one call at a time. A call claims it by changing its state from idle to
// entered, and leaves it with an ordinary write: that is all the locking on the usual path.
//
// Everything rarer goes through Store.mu. Whoever wants something of a store that may be
// in use, such as to close it, raises an alert, and the call that leaves attends to that.
// See attend.go.

// The reasons for which a store cannot be entered.
var (
	ErrClosed = errors.New("use of a closed store, instance, memory or snapshot")
	ErrBusy   = errors.New("the store is in use by another call; give each goroutine its own, and in a host function pass on the caller's Context")
)

// The values of Store.state.
const (
	idle    = iota
	entered // by a call
	dormant // idle, and not entered since the janitor last looked
	tidying // claimed for a moment by whoever holds Store.mu; a call waits for that
	freed
)

// maxDepth bounds the recursion between host and guest, which runs on Go's stack.
func (s *Store) maxDepth() int {
	const leastDepth, bytesPerLevel = 1000, 1024
	return max(leastDepth, int(s.Limits.Stack/bytesPerLevel))
}

// Enter claims the store until Leave, which must be deferred. It succeeds if the store is
// idle, or if ctx comes from the host function that the store is waiting for. In a concurrent
// store it otherwise waits for its turn. If the call is to an export, via is the instance that exports it, and must stay open for the call to
// go on. Any goroutine may call Enter.
func (s *Store) Enter(ctx context.Context, via *Instance) (*Level, error) {
	if !s.TryEnter() && !s.TryNest(goabi.Current()) {
		if via.Closed() {
			return nil, ErrClosed
		}
		if err := s.enterSlowly(ctx, via); err != nil {
			return nil, err
		}
	}
	level := s.level
	level.Open(ctx, via)
	// A Close that comes any later finds the store in use, and alerts this call.
	if via.Closed() || s.Closing() {
		level.Leave()
		return nil, ErrClosed
	}
	return level, nil
}

// TryEnter claims a store that is idle, and else returns false. The caller then opens the
// store's Level, and ends with LeaveOutermost.
func (s *Store) TryEnter() bool {
	// A compare-and-swap that fails costs as much as one that succeeds, and a nested call's would.
	return s.state.Load() == idle && s.state.CompareAndSwap(idle, entered)
}

// enterSlowly claims a store that is not simply idle, or starts a nested level in it.
func (s *Store) enterSlowly(ctx context.Context, via *Instance) error {
	for !s.Closing() {
		switch s.state.Load() {
		case idle:
			if s.TryEnter() {
				return nil
			}
		case dormant:
			if s.state.CompareAndSwap(dormant, entered) {
				s.wake()
				return nil
			}
		case tidying:
			s.awaitTidying()
		default:
			return s.enterBusy(ctx, via)
		}
	}
	return ErrClosed
}

func (s *Store) awaitTidying() {
	s.mu.Lock()
	defer s.mu.Unlock()
}

// enterBusy enters a store that another call has.
func (s *Store) enterBusy(ctx context.Context, via *Instance) error {
	if s.Concurrent {
		return s.takeTurn(ctx, via)
	}
	lent, ok := ctx.Value(s).(*lease)
	if !ok || !lent.borrow() {
		return ErrBusy
	}
	return s.nest(lent.level)
}

// nest starts a level under the host function of outer, from which the store has been borrowed.
func (s *Store) nest(outer *Level) error {
	if outer.depth == s.maxDepth() {
		outer.lending.giveBack()
		return &Trap{Code: trap.StackExhausted}
	}
	if outer.inner == nil {
		outer.inner = &Level{store: s, outer: outer, depth: outer.depth + 1}
	}
	s.setLevel(outer.inner)
	return nil
}

// Leave ends the entry that returned l.
func (l *Level) Leave() {
	if l.InHost() {
		l.Finish() // a host function has panicked
	}
	if l.outer == nil {
		l.store.LeaveOutermost()
		return
	}
	l.store.setLevel(l.outer)
	l.outer.lending.endUse()
}

// LeaveOutermost ends an entry by TryEnter. No host function may be unfinished.
func (s *Store) LeaveOutermost() {
	raw.StoreRelease(&s.state, idle)
	if s.alerts.Load() != 0 {
		s.attend()
	}
}

// Epoch returns a number that changes whenever something that a call may have kept from an
// earlier one goes stale: the store's fiber, that fiber's stack, or the store or an
// instance being open.
func (s *Store) Epoch() uint64 { return s.epoch.Load() }

// NextEpoch changes the number. Any goroutine may call it.
func (s *Store) NextEpoch() { s.epoch.Add(1) }

// Poll returns the reason, if there is one, for which the running guest must stop: the
// store or an instance that was called is closed, or ctx is done.
func (s *Store) Poll(ctx context.Context) error {
	if s.alerts.Load() != 0 && s.callIsClosed() {
		return ErrClosed
	}
	return s.ContextErr(ctx)
}

// ContextErr is Heeded(ctx).Err().
func (s *Store) ContextErr(ctx context.Context) error {
	if s.ignores(ctx) {
		return nil
	}
	return ctx.Err()
}

func (s *Store) ignores(ctx context.Context) bool {
	_, isOnward := ctx.(*Onward)
	return s.ignoresCancel && !isOnward
}

// Heeded returns the context whose end stops a call that is made with ctx.
func (s *Store) Heeded(ctx context.Context) context.Context {
	if s.ignores(ctx) {
		return context.Background()
	}
	return ctx
}

// Alerted reports whether Poll may have more to say than its context.
func (s *Store) Alerted() bool { return s.alerts.Load() != 0 }

func (s *Store) callIsClosed() bool {
	for level := s.level; level != nil; level = level.outer {
		if level.via.Closed() {
			return true
		}
	}
	return s.Closing()
}
