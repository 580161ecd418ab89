package preview1

import (
	"fmt"
	"strconv"
	"time"
)

// A State is the part of a Process that a fork of its guest inherits.
type State struct {
	grants  []grantState
	elapsed time.Duration
}

// A grantState is the present state of a descriptor that the host granted.
type grantState struct {
	name               string
	closed             bool
	rights, inheriting uint64
	flags              uint32
}

// EndGrants marks the descriptors that there are now as granted by the host.
func (p *Process) EndGrants() {
	for _, d := range p.descriptors.all() {
		if d != nil {
			p.granted++
			d.grant = p.granted
		}
	}
}

// Capture returns the state, or names a descriptor that the guest
// has opened or renumbered, which no other process can have.
func (p *Process) Capture() (_ *State, obstacle string) {
	var states []grantState
	t := &p.descriptors
	t.mu.Lock()
	defer t.mu.Unlock()
	for fd, d := range t.all() {
		switch {
		case d == nil && fd < p.granted:
			states = append(states, grantState{closed: true})
		case d == nil:
		case d.grant == fd+1:
			states = append(states, grantState{
				name:       d.preopen,
				rights:     d.rights.Load(),
				inheriting: d.inheriting.Load(),
				flags:      d.flags.Load(),
			})
		case d.grant != 0:
			return nil, fmt.Sprintf("descriptor %d, which was granted as %d", fd, d.grant-1)
		default:
			return nil, fmt.Sprintf("descriptor %d, %s that the guest has open", fd, d.noun())
		}
	}
	elapsed, _ := p.now(clockMonotonic)
	return &State{states, time.Duration(elapsed)}, ""
}

func (d *descriptor) noun() string {
	switch {
	case d.file != nil:
		return "a file"
	case d.conn != nil:
		return "a connection"
	case d.dir != nil:
		return "a directory"
	}
	return "a stream"
}

// Adopt does to the granted descriptors what another guest did to its own, which
// must have had the same numbers and names. It adds no rights.
func (p *Process) Adopt(captured *State) error {
	p.count()
	defer p.leave()
	states := captured.grants
	if len(states) != p.granted {
		return fmt.Errorf("the guest was captured with %d granted descriptors, and now has %d", len(states), p.granted)
	}
	for fd, state := range states {
		if state.closed {
			_ = p.descriptors.close(uint32(fd)) // nothing was written through it
		} else if err := p.descriptors.adopt(uint32(fd), state); err != nil {
			return err
		}
	}
	p.clockLead.Store(int64(max(0, captured.elapsed-p.clock.Elapsed())))
	return nil
}

func (t *table) adopt(fd uint32, state grantState) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	d := t.at(fd)
	if d == nil || d.grant != int(fd)+1 || d.preopen != state.name {
		what := "the same grant"
		if state.name != "" {
			what = "the mount " + strconv.Quote(state.name)
		}
		return fmt.Errorf("descriptor %d must be %s, as when the guest was captured", fd, what)
	}
	d.rights.And(state.rights)
	d.inheriting.And(state.inheriting)
	d.flags.Store(state.flags)
	return nil
}
