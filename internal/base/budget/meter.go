package budget

import (
	"context"
	"runtime"
	"sync/atomic"
)

// A Meter measures one function after another. Outside Run, or if it is nil, it allows
// everything.
type Meter struct {
	ctx     context.Context
	job     Job
	account *Account

	// The function has spent so many steps. The next look at them is due at checkAt.
	spent, checkAt, maxSteps int64
	last                     Cost

	// The estimate of its memory is the sum of the two arrays. It only grows.
	held      [numUses]int64
	paid      [numCosts]int64
	estimate  int64
	kept      int64
	room      reservation
	collectAt int64 // the estimate at which to collect garbage
}

// A Job is the work on one function.
type Job struct {
	Index uint32
	Size  int // of its code
	// Do does the work, and copies the result out of the buffers that it used.
	Do func()
	// Forget, if set, makes those buffers unreachable. It is called if they have grown too
	// large to keep for the next function.
	Forget func()
}

const (
	// checkEvery is how many steps may pass before the limit and the context are consulted.
	checkEvery = 1 << 16
	// For each byte of its code, a function takes about usualBytes. Up to uncountedBytes
	// may be taken within one instruction, before any pass has counted them.
	usualBytes, uncountedBytes = 200, 48
)

// stop is the value of the panic that ends a function.
type stop struct{ err error }

// PassOn panics again if a job has recovered the panic by which its Meter ends it.
func PassOn(recovered any) {
	if _, ours := recovered.(stop); ours {
		panic(recovered)
	}
}

// Run does a job, and charges the account for it. It may wait until other jobs have made
// room. It returns an *Error or the context's error if the job was cut short or does not
// fit in the account; the buffers are then unfit for reuse.
func (m *Meter) Run(ctx context.Context, account *Account, job Job) (err error) {
	if err := account.Overdrawn(job.Index); err != nil {
		return err
	}
	if uncountedBytes*int64(job.Size) > account.limit.bytes() {
		return account.limit.Exceeded(int(job.Index), "bytes of code")
	}
	*m = Meter{
		ctx: ctx, job: job, account: account,
		checkAt: checkEvery, maxSteps: allowance(1, uint64(job.Size)),
		room: newReservation(account.limit, account.processors), collectAt: collectFrom(account.limit),
	}
	defer func() {
		m.end()
		switch cause := recover().(type) {
		case nil:
		case stop:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	m.Poll()
	m.reserve(min(usualBytes*int64(job.Size), m.account.limit.bytes()))
	job.Do()
	m.checkSteps()
	return account.charge(job.Index, bill{m.spent, m.last, m.kept, m.estimate})
}

// Go's collector lets garbage grow as large as what is live, and buffers leave much. So we
// collect each time that those forgotten amount to collectFrom, and from that size on, each
// time that a function has grown by half of it.
func collectFrom(limit Limit) int64 { return max(limit.bytes()/4, 64<<20) }

// forgotten counts the bytes of the buffers that were dropped since we last collected for them.
var forgotten atomic.Int64

func (m *Meter) end() {
	if m.room.isLarge() && m.job.Forget != nil {
		m.job.Forget()
		if forgotten.Add(m.estimate) >= collectFrom(m.account.limit) {
			forgotten.Store(0)
			runtime.GC()
		}
	}
	m.room.release()
	*m = Meter{}
}

func (m *Meter) running() bool { return m != nil && m.ctx != nil }

// Spend pays for n of something.
func (m *Meter) Spend(cost Cost, n int) {
	if n > 0 && m.running() {
		m.spend(cost, int64(n))
	}
}

func (m *Meter) spend(cost Cost, n int64) {
	m.spent += costs[cost].steps * n
	m.last = cost
	if m.spent >= m.checkAt {
		m.checkAt = m.spent + checkEvery
		m.checkSteps()
		m.Poll()
	}
	m.paid[cost] += costs[cost].bytes * n
	m.grow(costs[cost].bytes * n)
}

func (m *Meter) checkSteps() {
	if m.spent > m.maxSteps {
		panic(stop{&Error{Func: int(m.job.Index), Reason: costs[m.last].name}})
	}
}

// Hold says that the function now takes so many bytes for a use. The most that was ever
// said counts, since buffers do not shrink.
func (m *Meter) Hold(use Use, bytes int64) {
	if m.running() && bytes > m.held[use] {
		more := bytes - m.held[use]
		m.held[use] = bytes
		m.grow(more)
	}
}

// Keep says that so many more bytes of the function's result stay for as long as the module does.
func (m *Meter) Keep(bytes int) {
	if m.running() {
		m.kept += int64(bytes)
		m.Hold(Results, m.kept)
	}
}

func (m *Meter) grow(bytes int64) {
	m.estimate += bytes
	if m.estimate <= m.room.covered && m.estimate < m.collectAt {
		return
	}
	// What is kept only grows, so the account would refuse this in the end, in any order.
	if m.estimate > m.account.limit.bytes()-m.account.kept.Load() {
		panic(stop{m.account.limit.Exceeded(int(m.job.Index), m.largestPart())})
	}
	m.reserve(m.estimate)
	if m.estimate >= m.collectAt {
		m.collectAt = m.estimate + collectFrom(m.account.limit)/2
		runtime.GC()
	}
}

func (m *Meter) reserve(bytes int64) {
	if err := m.room.cover(m.ctx, bytes); err != nil {
		panic(stop{err})
	}
}

// largestPart names what takes the most memory.
func (m *Meter) largestPart() (name string) {
	var most int64
	for use, bytes := range m.held {
		if bytes > most {
			most, name = bytes, useNames[use]
		}
	}
	for cost, bytes := range m.paid {
		if bytes > most {
			most, name = bytes, costs[cost].name
		}
	}
	return name
}

// Poll ends the function if its context is done.
func (m *Meter) Poll() {
	if m.running() {
		if err := m.ctx.Err(); err != nil {
			panic(stop{err})
		}
	}
}
