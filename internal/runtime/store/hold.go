package store

// An instance can import a function of another store, by way of a host function that calls it.
// It then holds that function's instance, which counts as reachable and keeps its store open.

// Hold keeps in from being freed until the holder is. It fails if that is too late. Any goroutine
// may call it.
func (in *Instance) Hold() error {
	s := in.Store
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Closing() || in.swept {
		return ErrClosed
	}
	in.holds++
	if !in.isHostOnly() {
		s.open.Add(1)
	}
	return nil
}

func (in *Instance) isHostOnly() bool { return in.Module == emptyModule() }

// Keep makes the instance that gets these imports the holder of others.
func (im *Imports) Keep(held []*Instance) {
	im.held = held
	im.isTied = im.isTied || len(held) > 0
}

func (im *Imports) takeHeld() (held []*Instance) {
	if im.held != nil { // Imports without any may be shared.
		held, im.held = im.held, nil
	}
	return held
}

// Drop ends the holds that no instance has taken over.
func (im *Imports) Drop() { LetGo(im.takeHeld()) }

// LetGo ends a hold on each instance. The caller holds the mu of no store.
func LetGo(held []*Instance) {
	for _, in := range held {
		s := in.Store
		s.mu.Lock()
		in.holds--
		s.mu.Unlock()
		if in.isHostOnly() {
			continue
		}
		if s.open.Add(-1) == 0 {
			s.Close()
		} else if in.Closed() {
			s.alerts.Or(alertSweep)
			s.attendSoon()
		}
	}
}
