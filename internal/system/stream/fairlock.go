package stream

import (
	"sync"
	"sync/atomic"
)

// A fairLock is a lock that is handed to its waiters in order, and whose wait can be
// interrupted. A channel would do, at twice the cost when there is no contention. The
// zero value is unlocked.
//
// Without contention, only state changes. With it, unlock sends one token on handoff, and
// whichever waiter receives that holds the lock.
type fairLock struct {
	state atomic.Int32

	mu      sync.Mutex
	waiters int           // requests for which no token has been sent yet
	handoff chan struct{} // passes the lock on, without freeing it
}

// The states of a fairLock. Only the holder of mu enters or leaves lockContended.
const (
	lockFree = iota
	lockHeld
	lockContended // held, and there may be waiters
)

// take locks, or reports false if the call was interrupted first.
func (l *fairLock) take(stop Interrupt, signal *Signal) bool {
	if l.state.CompareAndSwap(lockFree, lockHeld) {
		return true
	}
	select {
	case <-l.request():
		return true
	case <-stop.Done():
	case <-stop.Closed():
	case <-signal.done():
	}
	l.withdraw()
	return false
}

// request returns a channel that delivers the lock. The caller must receive or withdraw.
func (l *fairLock) request() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.handoff == nil {
		l.handoff = make(chan struct{}, 1)
	}
	if l.state.Swap(lockContended) == lockFree {
		l.handoff <- struct{}{}
	} else {
		l.waiters++
	}
	return l.handoff
}

// withdraw takes back a request. If no other waiter is left for a token that has been
// sent, it takes the token and frees the lock.
func (l *fairLock) withdraw() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiters > 0 {
		l.waiters-- // any token that has been sent goes to another waiter
		return
	}
	<-l.handoff
	l.state.Store(lockFree)
}

func (l *fairLock) unlock() {
	if l.state.CompareAndSwap(lockHeld, lockFree) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiters == 0 {
		l.state.Store(lockFree)
		return
	}
	l.waiters--
	l.handoff <- struct{}{}
}
