package fiber

import (
	"runtime"
	"time"

	"github.com/tamarack/tamarack/internal/runtime/native/preempt"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// Each thread that has run guarded code gets a tick after every preempt.TickPeriod of its
// processor time. The handler counts it in control.ticks if it interrupts a guest, and else
// for the thread. While there is a sampler, the first kind become samples when the guest
// yields, and the second when Go has done some work for it.

// CheckTicks returns the reason, if there is one, why threads get no timers.
func CheckTicks() error {
	if err := handleSignals(); err != nil {
		return err
	}
	return preempt.CurrentThread().Err()
}

// followSampler notices that sampling has started or stopped.
func (m *Machine) followSampler() {
	m.sampler = m.store.Sampler()
	if m.sampler != nil {
		m.direct = nil // the short way does not sample
	}
}

// sampleGuest reports the ticks for which the guest is yielding.
func (m *Machine) sampleGuest() {
	m.followSampler()
	ticks := m.ticks.Swap(0)
	if ticks != 0 && m.sampler != nil {
		m.report(store.Sample{}, m.yielding(), ticks)
	}
}

// work is what Go is doing for a guest that is being sampled.
type work struct {
	store.Sample
	thread *preempt.Thread
}

// startWork ties the goroutine to its thread until endWork, so that the thread's ticks
// are the work's own, however it blocks.
func (m *Machine) startWork(a *activation, what store.Sample) {
	runtime.LockOSThread()
	a.work = &work{what, preempt.CurrentThread()}
	a.work.thread.TakeTicks() // which are not this work's
}

func (m *Machine) endWork(a *activation) {
	a.work = nil
	runtime.UnlockOSThread()
}

// sampleWork reports the ticks of the work so far. The guest must be as it was then.
func (m *Machine) sampleWork(a *activation) {
	if a.work == nil {
		return
	}
	ticks := a.work.thread.TakeTicks()
	if ticks != 0 && m.sampler != nil {
		m.report(a.work.Sample, m.caller(), ticks)
	}
}

func (m *Machine) report(sample store.Sample, top guestFrame, ticks uint32) {
	sample.CPU = time.Duration(ticks) * preempt.TickPeriod
	sample.Frames = m.trace(top)
	for a := m.current.outer; a != nil && len(sample.Frames) < maxFrames; a = a.outer {
		sample.Frames = append(sample.Frames, m.trace(m.returningTo(a.guestSP, a.popped))...)
	}
	(*m.sampler)(sample)
}
