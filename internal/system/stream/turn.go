package stream

import (
	"sync"
	"sync/atomic"
)

// A turn is a fair lock that can be waited for in a select. A channel would do, at
// twice the cost to a write that meets no other. The zero value is free.
type turn struct {
	state atomic.Int32

	mu      sync.Mutex
	waiters int           // those for whom nothing has been sent yet
	handoff chan struct{} // passes the turn on, without freeing it
}

// The states of a turn. Only the holder of mu enters or leaves turnWanted.
const (
	turnFree = iota
	turnHeld
	turnWanted // held, and there may be waiters
)

// take reports false if the call was interrupted first.
func (t *turn) take(stop Interrupt, signal *Signal) bool {
	if t.state.CompareAndSwap(turnFree, turnHeld) {
		return true
	}
	select {
	case <-t.request():
		return true
	case <-stop.Done():
	case <-stop.Closed():
	case <-signal.done():
	}
	t.withdraw()
	return false
}

// request returns a channel that delivers the turn. The caller receives, or withdraws.
func (t *turn) request() <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.handoff == nil {
		t.handoff = make(chan struct{}, 1)
	}
	if t.state.Swap(turnWanted) == turnFree {
		t.handoff <- struct{}{}
	} else {
		t.waiters++
	}
	return t.handoff
}

func (t *turn) withdraw() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiters > 0 {
		t.waiters-- // a turn that has been sent goes to another
		return
	}
	<-t.handoff
	t.state.Store(turnFree)
}

func (t *turn) give() {
	if t.state.CompareAndSwap(turnHeld, turnFree) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiters == 0 {
		t.state.Store(turnFree)
		return
	}
	t.waiters--
	t.handoff <- struct{}{}
}
