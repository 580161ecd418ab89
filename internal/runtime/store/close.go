package store

// Close frees the store: at once if no call is under way, or else when the last has ended,
// which Poll hastens. Any goroutine may call it, any number of times.
func (s *Store) Close() {
	before := s.alerts.Or(alertClosing)
	s.NextEpoch() // so that no prepared call gets in before the store is freed
	if before&alertClosing != 0 {
		return
	}
	s.announceClosing()
	if !s.attendSoon() {
		s.interrupt()
	}
}

// Closing reports whether Close has been called. Any goroutine may call it.
func (s *Store) Closing() bool { return s.alerts.Load()&alertClosing != 0 }

// Close ends the calls to the instance's exports and refuses further ones. What the instance
// holds is freed once no open one can reach it, and the store closes with its last open
// instance. Any goroutine may call it, any number of times.
func (in *Instance) Close() {
	if in.closed.Swap(true) {
		return
	}
	s := in.Store
	stillOpen := s.open.Add(-1)
	if stillOpen == 0 {
		s.Close()
		return
	}
	s.NextEpoch()
	s.announceClosing()
	s.alerts.Or(alertSweep)
	if !s.attendSoon() {
		s.interrupt()
	}
}

// Abandon is Close for an instance that has failed to start, inside its store, which stays open.
func (in *Instance) Abandon() {
	if in.closed.Swap(true) {
		return
	}
	s := in.Store
	s.open.Add(-1)
	s.NextEpoch()
	s.announceClosing()
	s.alerts.Or(alertSweep)
}

// Closed reports whether Close has been called. A nil instance is open. Any goroutine may call it.
func (in *Instance) Closed() bool { return in != nil && in.closed.Load() }

// Closed returns a channel that is closed with the store or, if that is not nil, with one of
// its instances. Any goroutine may call it.
func (s *Store) Closed(via *Instance) <-chan struct{} {
	watchers := &s.watchers
	watchers.Lock()
	defer watchers.Unlock()
	if s.Closing() || via.Closed() {
		return alreadyClosed
	}
	if watchers.channels == nil {
		watchers.channels = map[*Instance]chan struct{}{}
	}
	if watchers.channels[via] == nil {
		watchers.channels[via] = make(chan struct{})
	}
	return watchers.channels[via]
}

var alreadyClosed = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// announceClosing closes the channels of all that has been closed.
func (s *Store) announceClosing() {
	watchers := &s.watchers
	watchers.Lock()
	defer watchers.Unlock()
	for via, channel := range watchers.channels {
		if s.Closing() || via.Closed() {
			close(channel)
			delete(watchers.channels, via)
		}
	}
}

// CallClosed is Closed for the instance that the running call was made to.
func (s *Store) CallClosed() <-chan struct{} { return s.Closed(s.level.via) }

// free gives back all that the store holds. Nothing runs in it, or ever will.
func (s *Store) free() {
	s.Fuel = &s.firstFuel
	s.restFibers()
	s.Heap.Close()
	for _, m := range s.memories {
		s.leftovers.release(m)
	}
	for in := range s.Instances() {
		s.leftovers.held = append(s.leftovers.held, in.held...)
		in.held = nil
	}
	s.admission.end()
	s.recycleKit()
	s.firstInstance[0], s.firstMemory[0] = nil, nil
	s.instances = nil
	s.hostOnly = nil
	s.records = nil
	s.funcs = nil
	s.descriptors = nil
	s.types = nil
	s.defined = nil
	s.memories = nil
	s.tables = nil
	s.tracedTables = nil
	s.tracedGlobals = nil
	s.hostMade = nil
}
