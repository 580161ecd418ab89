package store

import (
	"context"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// A lease is a context that carries the right to enter a store under a level, until the
// host function that has lent it returns.
type lease struct {
	context.Context
	level *Level
	term  term
}

func (l *lease) Value(key any) any {
	if key == l.level.store {
		return l
	}
	return l.Context.Value(key)
}

func (l *lease) borrow() bool { return l.level.lending.borrow(l.term) || l.level.reclaim() }

// A lending is the lock that a level's leases take. Revoking it starts a new term, and so
// makes all earlier leases useless.
type lending struct {
	state atomic.Uint64 // the term, and the two flags below it
	// usedHere stands in for the flag borrowed while the host function's own goroutine uses the
	// store, and no other has shown interest in it. See TryNest.
	usedHere atomic.Uintptr
	returned chan struct{} // made before the flag awaited is set, and closed by the borrower
}

// A term is a value of lending.state with no flag set.
type term uint64

const (
	borrowed = 1 << iota
	awaited  // by revoke
	nextTerm
)

func (l *lending) term() term { return term(l.state.Load() &^ (borrowed | awaited)) }

func (l *lending) isBorrowed() bool { return l.state.Load()&borrowed != 0 || l.usedHere.Load() != 0 }

// borrow fails if the term is over, or somebody else has borrowed.
func (l *lending) borrow(t term) bool {
	return l.usedHere.Load() == 0 && l.state.CompareAndSwap(uint64(t), uint64(t)|borrowed)
}

// endUse ends a nested call, which has either borrowed or set usedHere.
func (l *lending) endUse() {
	if l.usedHere.Load() == 0 {
		l.giveBack()
		return
	}
	raw.StoreRelease(&l.usedHere, 0)
}

func (l *lending) giveBack() {
	const minusBorrowed = ^uint64(borrowed - 1)
	if l.state.Add(minusBorrowed)&awaited != 0 {
		close(l.returned)
	}
}

// revoke waits for any borrower, and starts the next term. One goroutine calls it at a time.
func (l *lending) revoke() {
	current := uint64(l.term())
	for !l.state.CompareAndSwap(current, current+nextTerm) {
		l.returned = make(chan struct{})
		if l.state.CompareAndSwap(current|borrowed, current|borrowed|awaited) {
			<-l.returned
			l.state.Store(current + nextTerm)
			return
		}
	}
}
