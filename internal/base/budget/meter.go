package budget

import (
	"context"
	"runtime"
	"sync/atomic"
)

// A Meter measures the work on one function at a time. Outside Run, or if it is nil, it allows
// everything.
type Meter struct {
	ctx     context.Context // nil outside Run
	job     Job
	account *Account

	spent    int64 // steps
	checkAt  int64 // the value of spent at which to consult maxSteps and ctx again
	maxSteps int64
	lastCost Cost // what was spent on last, which an error blames

	// The rest is in bytes.
	held        [numUses]int64  // the most that Hold has reported for each use
	paid        [numCosts]int64 // what Spend has added for each cost
	estimate    int64           // the sum of held and paid, which only grows
	kept        int64           // the sum of the calls of Keep
	reservation reservation
	collectAt   int64 // the estimate at which to collect garbage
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
	// usualBytesPerCodeByte is about how much memory ordinary code takes to compile. A job
	// reserves that much at its start, so that it seldom waits while it holds memory.
	usualBytesPerCodeByte = 200
	// uncountedBytesPerCodeByte is how much memory a single instruction may take before any pass
	// can report it. A function too long for that to fit is refused before it starts.
	uncountedBytesPerCodeByte = 48
)

// An abort is the value of the panic with which a Meter ends a job.
type abort struct{ err error }

// PassOn takes a value that a job has recovered, and panics with it again if it came from a Meter.
func PassOn(recovered any) {
	if _, ours := recovered.(abort); ours {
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
	limit := account.limit
	if uncountedBytesPerCodeByte*int64(job.Size) > limit.bytes() {
		return limit.Exceeded(int(job.Index), "bytes of code")
	}
	*m = Meter{
		ctx:         ctx,
		job:         job,
		account:     account,
		checkAt:     checkEvery,
		maxSteps:    allowance(1, uint64(job.Size)),
		reservation: newReservation(limit, account.processors),
		collectAt:   collectionThreshold(limit),
	}
	defer func() {
		m.end()
		switch cause := recover().(type) {
		case nil:
		case abort:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	m.Poll()
	m.reserve(min(usualBytesPerCodeByte*int64(job.Size), limit.bytes()))
	job.Do()
	m.checkSteps()
	return account.charge(job.Index, bill{steps: m.spent, lastCost: m.lastCost, kept: m.kept, peak: m.estimate})
}

// collectionThreshold returns the number of bytes from which a Meter forces garbage collections.
//
// Go's collector lets garbage grow as large as the live heap, and growing buffers leave a lot of
// it, which would take the process well past the limit. So a Meter collects whenever the buffers
// that jobs have dropped add up to the threshold. It also collects when one function's estimate
// reaches the threshold, and again each time that it has grown by half as much.
func collectionThreshold(limit Limit) int64 { return max(limit.bytes()/4, 64<<20) }

// forgottenBytes counts the buffers that jobs have dropped since the last collection for them.
var forgottenBytes atomic.Int64

// end gives back the job's memory, and leaves m idle. A worker keeps its buffers for the next job
// only if they fit in its private share.
func (m *Meter) end() {
	if m.reservation.isLarge() && m.job.Forget != nil {
		m.job.Forget()
		forgotten := forgottenBytes.Add(m.estimate)
		if forgotten >= collectionThreshold(m.account.limit) {
			forgottenBytes.Store(0)
			runtime.GC()
		}
	}
	m.reservation.release()
	*m = Meter{}
}

func (m *Meter) running() bool { return m != nil && m.ctx != nil }

// Spend pays for n units of a cost, and ends the job if it has run out of steps or memory.
func (m *Meter) Spend(cost Cost, n int) {
	if n > 0 && m.running() {
		m.spend(cost, int64(n))
	}
}

func (m *Meter) spend(cost Cost, n int64) {
	m.spent += costs[cost].steps * n
	m.lastCost = cost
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
		panic(abort{&Error{Func: int(m.job.Index), Reason: costs[m.lastCost].name}})
	}
}

// Hold reports that the function now takes so many bytes for a use. The largest report for each
// use is the one that counts, since buffers do not shrink.
func (m *Meter) Hold(use Use, bytes int64) {
	if m.running() && bytes > m.held[use] {
		more := bytes - m.held[use]
		m.held[use] = bytes
		m.grow(more)
	}
}

// Keep reports so many more bytes of results, which stay for as long as the module does.
func (m *Meter) Keep(bytes int) {
	if m.running() {
		m.kept += int64(bytes)
		m.Hold(Results, m.kept)
	}
}

// grow adds to the estimate. It ends the job, waits for memory or collects garbage if need be.
func (m *Meter) grow(bytes int64) {
	m.estimate += bytes
	if m.estimate <= m.reservation.covered && m.estimate < m.collectAt {
		return
	}
	// The account's kept bytes only grow, so a job that does not fit beside them now would make the
	// module fail in the end, in whatever order the functions ran. Failing early changes no outcome.
	if m.estimate > m.account.limit.bytes()-m.account.kept.Load() {
		panic(abort{m.account.limit.Exceeded(int(m.job.Index), m.largestPart())})
	}
	m.reserve(m.estimate)
	if m.estimate >= m.collectAt {
		m.collectAt = m.estimate + collectionThreshold(m.account.limit)/2
		runtime.GC()
	}
}

// reserve waits until the job may take so many bytes, and ends the job if it is cancelled first.
func (m *Meter) reserve(bytes int64) {
	if err := m.reservation.cover(m.ctx, bytes); err != nil {
		panic(abort{err})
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

// Poll ends the job if its context is done.
func (m *Meter) Poll() {
	if m.running() {
		if err := m.ctx.Err(); err != nil {
			panic(abort{err})
		}
	}
}
