package preview1

import (
	"errors"

	"github.com/tamarack/tamarack/internal/system/callstack"
)

// ErrClosed ends a call into a Process that is closed, or is closed meanwhile.
var ErrClosed = errors.New("the process is closed")

// closedBit is set in Process.calls, above the count of the calls under way.
const closedBit = 1 << 30

// enter counts a call, which must leave, and reports whether it may go on.
func (p *Process) enter() bool {
	calls := p.calls.Add(1)
	if calls&closedBit != 0 {
		return false
	}
	// Neither is written in the usual case, a series of calls by one goroutine.
	if calls > 1 && !p.overlapped.Load() {
		p.overlapped.Store(true)
	}
	if caller := p.goroutine(); caller != p.lastCaller.Load() {
		p.lastCaller.Store(caller)
	}
	return true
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
	p.calls.Add(1)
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
