package preempt

import (
	"context"
	"sync/atomic"
	"testing"
	"time"
)

type owner struct{ needsRest atomic.Bool }

func (o *owner) NeedRest() { o.needsRest.Store(true) }

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happens that %s", what)
		}
	}
}

// A pretender stands in for the assembly and a guest. The method ByCounter needs nothing more.
type pretender struct {
	Watch
	Beacon
	owner
}

func enter(t *testing.T, ctx context.Context) *pretender {
	p := new(pretender)
	p.Init(ByCounter, &p.owner)
	t.Cleanup(p.CheckOut)
	p.GoSP.Store(1)
	p.CheckIn(ctx, &p.Beacon)
	return p
}

func (p *pretender) isInterrupted() bool { return p.Polls.Load() < 0 }

func TestALongCallIsInterruptedAndThenLeftToItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p := enter(t, ctx)
	await(t, "the monitor interrupts the guest", p.isInterrupted)

	p.GoSP.Store(0)
	p.Yielded(ctx)
	p.Polls.Store(pollsPerYield) // the monitor may have been about to interrupt again
	p.CheckIn(ctx, &p.Beacon)
	p.GoSP.Store(1)
	await(t, "the monitor ends", func() bool {
		runs, _ := Status()
		return !runs
	})
	if p.isInterrupted() {
		t.Fatal("a registered call is still interrupted")
	}

	cancel()
	await(t, "the context interrupts the guest", p.isInterrupted)
	p.GoSP.Store(0)
	p.EndCall()
}

func TestAGuestThatIsInGoIsLeftAlone(t *testing.T) {
	p := new(pretender)
	p.Init(ByCounter, &p.owner)
	defer p.CheckOut()
	p.CheckIn(t.Context(), &p.Beacon)
	p.Interrupt()
	await(t, "the monitor drops the watch", p.needsRest.Load)
	if p.isInterrupted() || p.Runner.Load() != 0 {
		t.Errorf("the counter is %d, and the runner %d", p.Polls.Load(), p.Runner.Load())
	}
}

// Closing one instance interrupts a call to another in the same store, which then goes on.
func TestACallThatSurvivesAnInterruptIsLeftAloneAgain(t *testing.T) {
	p := enter(t, t.Context())
	defer p.EndCall()
	for range 2 {
		p.Interrupt()
		p.GoSP.Store(0)
		p.Yielded(t.Context())
		p.CheckIn(t.Context(), &p.Beacon)
		p.GoSP.Store(1)
		await(t, "the monitor ends", func() bool {
			runs, _ := Status()
			return !runs
		})
	}
}
