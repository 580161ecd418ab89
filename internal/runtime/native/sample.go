package native

import (
	"runtime"
	"time"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

// TickPeriod is the processor time after which a thread's timer signals it.
//
// The handler counts a tick in control.ticks if it interrupts a guest, and else in
// thread.ticks. While there is a sampler, the first become samples when the guest
// yields, and the second when Go has done some work for it.
const TickPeriod = 10 * time.Millisecond

// CheckTicks returns the reason, if there is one, why threads get no timers.
func CheckTicks() error {
	if err := handleSignals(); err != nil {
		return err
	}
	return lockedThread().err
}

func lockedThread() *thread {
	monitor.Lock()
	defer monitor.Unlock()
	return currentThread()
}

// followSampler notices that sampling has started or stopped.
func (m *Machine) followSampler() {
	if m.sampler = m.store.Sampler(); m.sampler != nil {
		m.direct = nil
	}
}

// sampleGuest reports the ticks for which the guest is yielding.
func (m *Machine) sampleGuest() {
	m.followSampler()
	if ticks := m.ticks.Swap(0); ticks != 0 && m.sampler != nil {
		m.report(store.Sample{}, m.yielding(), ticks)
	}
}

// work is what Go is doing for a guest that is being sampled.
type work struct {
	store.Sample
	thread *thread
}

// startWork ties the goroutine to its thread until endWork, so that the thread's ticks
// are the work's own, however it blocks.
func (m *Machine) startWork(a *activation, what store.Sample) {
	runtime.LockOSThread()
	a.work = &work{what, lockedThread()}
	a.work.thread.ticks.Store(0)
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
	if ticks := a.work.thread.ticks.Swap(0); ticks != 0 && m.sampler != nil {
		m.report(a.work.Sample, m.caller(), ticks)
	}
}

func (m *Machine) report(sample store.Sample, top frame, ticks uint32) {
	sample.Frames, sample.CPU = m.trace(top), time.Duration(ticks)*TickPeriod
	for a := m.current.outer; a != nil && len(sample.Frames) < maxFrames; a = a.outer {
		sample.Frames = append(sample.Frames, m.trace(m.returningTo(a.guestSP, a.popped))...)
	}
	(*m.sampler)(sample)
}
