package budget

import (
	"runtime"
	"sync/atomic"
)

// An Account adds up what the functions of one module have cost. It is safe for concurrent use,
// and whether the functions all fit does not depend on the order in which they are charged.
type Account struct {
	limit      Limit
	maxSteps   int64
	processors int

	steps    atomic.Int64  // spent by all functions
	kept     atomic.Int64  // the bytes of all functions' results
	peak     atomic.Int64  // the most bytes that the work on one function has taken
	lastCost atomic.Uint32 // the Cost that was spent on last, which an error blames
}

// NewAccount returns the account of a module with so many functions and bytes of code.
func NewAccount(funcs int, codeSize uint64, limit Limit) *Account {
	return &Account{limit: limit, maxSteps: allowance(funcs, codeSize), processors: runtime.GOMAXPROCS(0)}
}

// Fresh returns an empty account with the same limits as a.
func (a *Account) Fresh() *Account {
	return &Account{limit: a.limit, maxSteps: a.maxSteps, processors: a.processors}
}

// A bill is what one function has cost.
type bill struct {
	steps    int64
	lastCost Cost
	kept     int64 // the bytes of its result
	peak     int64 // the most bytes that the work on it took
}

// Add charges a with what one function has cost on a separate account, such as one from Fresh.
func (a *Account) Add(function uint32, separate *Account) error {
	return a.charge(function, bill{
		steps:    separate.steps.Load(),
		lastCost: Cost(separate.lastCost.Load()),
		kept:     separate.kept.Load(),
		peak:     separate.peak.Load(),
	})
}

func (a *Account) charge(function uint32, b bill) error {
	if b.steps > 0 {
		a.lastCost.Store(uint32(b.lastCost))
		a.steps.Add(b.steps)
	}
	a.kept.Add(b.kept)
	a.raisePeak(b.peak)
	return a.Overdrawn(function)
}

// raisePeak atomically sets a.peak to the greater of itself and bytes.
func (a *Account) raisePeak(bytes int64) {
	for peak := a.peak.Load(); peak < bytes; peak = a.peak.Load() {
		a.peak.CompareAndSwap(peak, bytes)
	}
}

// Overdrawn returns an *Error that blames the given function, if a has exceeded its limits.
func (a *Account) Overdrawn(function uint32) error {
	if a.steps.Load() > a.maxSteps {
		return &Error{Func: int(function), Reason: costs[a.lastCost.Load()].name}
	}
	maxKept := min(a.limit.results(), a.limit.bytes()-a.peak.Load())
	if a.kept.Load() > maxKept {
		return a.limit.Exceeded(int(function), "bytes of compiled code, with the module's other functions")
	}
	return nil
}
