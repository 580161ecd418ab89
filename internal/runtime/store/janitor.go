package store

import (
	"sync"
	"time"
	"weak"
)

// A store that is in use keeps some things for the sake of its next call: its stack with all
// the pages that were ever touched, garbage in its heap, and the Go values that this garbage
// holds. The janitor takes them from stores that have fallen idle.
//
// It visits a list of stores in rounds. An idle one it makes dormant, which the next call
// undoes. One that is still dormant at the next round it rests, and takes off the list.
// It runs on a timer, and only while the list is not empty.

const janitorPeriod = 100 * time.Millisecond

var janitor struct {
	sync.Mutex
	list      []weak.Pointer[Store]
	scheduled bool
}

// NeedRest puts the store on the janitor's list. Any goroutine may call it.
func (s *Store) NeedRest() {
	if s.listed.Load() || s.listed.Swap(true) {
		return
	}
	addToJanitor(weak.Make(s))
}

func addToJanitor(stores ...weak.Pointer[Store]) {
	janitor.Lock()
	defer janitor.Unlock()
	janitor.list = append(janitor.list, stores...)
	if len(janitor.list) > 0 && !janitor.scheduled {
		janitor.scheduled = true
		time.AfterFunc(janitorPeriod, janitorRound)
	}
}

func janitorRound() {
	janitor.Lock()
	stores := janitor.list
	janitor.list = nil
	janitor.Unlock()

	var remaining []weak.Pointer[Store]
	for _, listed := range stores {
		if s := listed.Value(); s != nil && !s.tidyIfIdle() {
			remaining = append(remaining, listed)
		}
	}

	janitor.Lock()
	janitor.scheduled = false
	janitor.Unlock()
	addToJanitor(remaining...)
}

// tidyIfIdle reports whether the janitor is done with the store.
func (s *Store) tidyIfIdle() (done bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	was, ok := s.claimForTidying()
	if !ok {
		return was == freed
	}
	defer s.state.Store(dormant)
	if was != dormant {
		return false
	}
	s.restFibers()
	if s.Heap.MayHoard() && !s.Heap.CollectIfAffordable() {
		return false
	}
	s.listed.Store(false)
	return true
}

// wake follows the entry into a dormant store. The call may make garbage of anything in the heap.
func (s *Store) wake() {
	if s.Heap.MayHoard() {
		s.NeedRest()
	}
}
