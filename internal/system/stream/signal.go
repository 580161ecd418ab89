package stream

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// A Signal wakes those who wait for any of a guest's inputs. A waiter joins,
// then looks at the inputs, then waits, so it misses nothing. The zero value
// is ready to use. The goroutines of this package hold it, so it must be allocated
// by itself: as a field it would keep a forgotten guest alive.
type Signal struct {
	mu      sync.Mutex
	waiting []chan struct{}
	spare   []chan struct{}

	shut     atomic.Bool
	whenShut chan struct{} // nil until it is asked for
}

// Shut interrupts all waits, now and later.
func (s *Signal) Shut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shut.Swap(true) {
		return
	}
	if s.whenShut != nil {
		close(s.whenShut)
	}
	s.wakeAll()
}

// done returns a channel that Shut closes.
func (s *Signal) done() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.whenShut == nil {
		s.whenShut = make(chan struct{})
		if s.shut.Load() {
			close(s.whenShut)
		}
	}
	return s.whenShut
}

// Interrupted reports whether a call must give up.
func (s *Signal) Interrupted(stop Interrupt) bool { return s.shut.Load() || stop.Err() != nil }

// Join returns a channel that delivers when an input may have become ready.
func (s *Signal) Join() chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	var wake chan struct{}
	if last := len(s.spare) - 1; last >= 0 {
		wake = s.spare[last]
		s.spare = s.spare[:last]
	} else {
		wake = make(chan struct{}, 1)
	}
	s.waiting = append(s.waiting, wake)
	return wake
}

// Wait waits on a channel from Join and on alarm, which may be nil, and reports
// whether the alarm rang. It returns ECANCELED when interrupted.
func (s *Signal) Wait(stop Interrupt, wake <-chan struct{}, alarm <-chan time.Time) (rang bool, err error) {
	if s.shut.Load() {
		return false, abi.ECANCELED
	}
	select {
	case <-wake:
		if !s.Interrupted(stop) {
			return false, nil
		}
	case <-alarm:
		return true, nil
	case <-stop.Done():
	case <-stop.Closed():
	}
	return false, abi.ECANCELED
}

// Leave gives back a channel from Join.
func (s *Signal) Leave(wake chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.Index(s.waiting, wake)
	s.waiting = slices.Delete(s.waiting, i, i+1)
	s.spare = append(s.spare, wake)
}

// retry calls try until that gives something other than EAGAIN.
func (s *Signal) retry(stop Interrupt, try func() (int, error)) (int, error) {
	if n, err := try(); err != abi.EAGAIN {
		return n, err
	}
	wake := s.Join()
	defer s.Leave(wake)
	for {
		if n, err := try(); err != abi.EAGAIN {
			return n, err
		}
		if _, err := s.Wait(stop, wake, nil); err != nil {
			return 0, err
		}
	}
}

// Broadcast wakes all who have joined.
func (s *Signal) Broadcast() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wakeAll()
}

func (s *Signal) wakeAll() {
	for _, wake := range s.waiting {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}
