package store

import "time"

// The bits of Store.alerts. Each asks for something that can be done only between calls.
const (
	alertClosing = 1 << iota // free the store
	alertSweep               // free what closed instances held
	alertQueue               // hand the store to a call that waits for it
)

// attendSoon follows the setting of an alert. It attends to that at once unless a call is
// using the store. In that case it returns false, and the call does it as it leaves.
func (s *Store) attendSoon() (unused bool) {
	if s.attend() {
		return true
	}
	// Leaving has no fence, so a call that is doing so just now may miss the alert while its own
	// change to the state is not visible yet. A write becomes visible long before this timer
	// fires, and any later call sees the alert. raw.Barrier would do too, but interrupts every
	// processor.
	time.AfterFunc(time.Millisecond, func() { s.attend() })
	return false
}

// attend does what the alerts ask for, unless a call is using the store. It reports whether
// the store is unused afterwards, so that there is no guest to interrupt.
func (s *Store) attend() (unused bool) {
	unused, left := s.attendLocked()
	for _, m := range left.memories {
		m.Release()
	}
	LetGo(left.held)
	return unused
}

// leftovers are what a store no longer needs, but cannot let go of while its mu is held.
type leftovers struct {
	held     []*Instance // of other stores, whose locks that takes
	memories []*Memory   // supplied ones, whose Free is the host's code
}

func (l *leftovers) release(m *Memory) {
	if m.supplied == nil {
		m.Release()
		return
	}
	l.memories = append(l.memories, m)
}

func (s *Store) attendLocked() (unused bool, left leftovers) {
	s.mu.Lock()
	defer s.mu.Unlock()
	was, ok := s.claimForTidying()
	if !ok {
		return was == freed, left
	}
	isAwaited := s.alerts.Load()&alertQueue != 0
	switch {
	case s.Closing() && len(s.parked()) == 0:
		s.free()
		was, isAwaited = freed, false // Only new calls can be waiting, and those give up.
	case s.alerts.Load()&alertSweep != 0 && s.canSweep():
		s.sweep()
	}
	left, s.leftovers = s.leftovers, leftovers{}
	if isAwaited {
		s.handOver()
	} else {
		s.state.Store(was)
	}
	return !isAwaited, left
}

// claimForTidying claims a store that no call is using, and returns the state that it had.
// The caller holds mu until it sets another.
func (s *Store) claimForTidying() (was uintptr, ok bool) {
	was = s.state.Load()
	unused := was == idle || was == dormant
	return was, unused && s.state.CompareAndSwap(was, tidying)
}

// interrupt makes a running guest poll soon.
func (s *Store) interrupt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fiber.machine.Interrupt()
}
