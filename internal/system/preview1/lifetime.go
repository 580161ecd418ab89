package preview1

import (
	"errors"

	"github.com/tamarack/tamarack/internal/system/callstack"
)

// ErrClosed ends a call into a Process that is closed, or is closed meanwhile.
var ErrClosed = errors.New("the process is closed")

// The low bits of Process.calls count the calls under way. These are the bits above.
const (
	closedBit = 1 << 30
	soloBit   = 1 << 31 // see solo.go
	soloShift = 32      // of the solo call's descriptor
	soloBits  = ^int64(soloBit - 1)
)

// count counts a call, which must leave, and returns the new value of p.calls.
func (p *Process) count() int64 {
	calls := p.calls.Add(1)
	if calls&soloBit != 0 {
		p.cover()
	}
	return calls &^ soloBits
}

// enter counts a call, which must leave, and reports whether it may go on.
func (p *Process) enter() bool {
	calls := p.count()
	if calls&closedBit != 0 {
		return false
	}
	if calls > 1 && !p.overlapped.Load() {
		p.overlapped.Store(true)
	}
	p.noteCaller()
	return true
}

// noteCaller writes nothing in the usual case, a series of calls by one goroutine.
func (p *Process) noteCaller() {
	if caller := p.goroutine(); caller != p.lastCaller.Load() {
		p.lastCaller.Store(caller)
	}
}

func (p *Process) leave() {
	if p.calls.Add(-1) == closedBit {
		p.signal.Broadcast()
	}
}

// Closed reports whether Close has been called.
func (p *Process) Closed() bool { return p.calls.Load()&closedBit != 0 }

// Close closes every descriptor, interrupts the calls under way and waits for them,
// so that nothing that was granted is in use afterwards. It may be called again, and
// by the host's code in the middle of a call, where it cannot wait.
func (p *Process) Close() error {
	defer p.awaitCalls()
	return p.closeDescriptors()
}

// Abandon is like Close, but does not wait. A descriptor that a call is using is closed
// when that returns.
func (p *Process) Abandon() error { return p.closeDescriptors() }

// closeDescriptors counts as a call, so that a second Close waits for it.
func (p *Process) closeDescriptors() error {
	p.count()
	defer p.leave()
	p.calls.Or(closedBit)
	p.signal.Shut()
	return p.descriptors.closeAll()
}

func (p *Process) awaitCalls() {
	if p.calls.Load() == closedBit || p.InCall() {
		return
	}
	wake := p.signal.Join()
	defer p.signal.Leave(wake)
	for p.calls.Load() != closedBit {
		<-wake
	}
}

// InCall reports whether the code that asks was called, on this goroutine, by p. The stack tells
// only that some Process has called it, so p keeps track of which goroutine may be in its calls.
func (p *Process) InCall() bool {
	if callstack.Contains((*Process).closeDescriptors) {
		return true
	}
	mayBeCaller := p.overlapped.Load() || p.lastCaller.Load() == p.goroutine()
	return mayBeCaller && callstack.Contains((*Function).Call)
}
