// Package budget keeps the cost of compiling in proportion to the size of the code, and
// lets it be cancelled in the middle of a function.
//
// Most of the compiler is linear by itself. The few places in which two of a function's
// dimensions multiply spend steps before they do the work. A Meter that runs out
// unwinds the compiler with a panic, which Run turns back into an error.
package budget

import (
	"context"
	"fmt"
	"sync/atomic"
)

// Each function, and each module as a whole, may spend Base steps and PerByte more for
// each byte of its code. A function counts as Overhead bytes longer than it is.
const (
	Base     = 1 << 24
	PerByte  = 128
	Overhead = 32
)

// A Cost is something that code can ask for out of proportion to its size.
type Cost uint8

// The costs.
const (
	Locals Cost = iota
	Operands
	Merges
	Joins
	LiveReferences
)

// costs holds the steps for one of each, which go roughly by the memory that it takes.
var costs = [...]struct {
	steps int64
	name  string
}{
	Locals:         {1, "locals"},
	Operands:       {32, "values passed by calls, branches and handlers"},
	Merges:         {8, "values merged where branches meet"},
	Joins:          {2, "branches between the assignments of locals"},
	LiveReferences: {2, "references live across blocks"},
}

// An Error reports a valid function that is too costly to compile.
type Error struct {
	Func   int    // its index
	Reason string // what it has too many of
}

func (e *Error) Error() string {
	return fmt.Sprintf("function %d is too complex to compile: it has too many %s for the size of the code", e.Func, e.Reason)
}

func allowance(funcs int, codeSize uint64) int64 {
	return Base + PerByte*(int64(codeSize)+Overhead*int64(funcs))
}

// An Account is what a module's functions share. It is safe for concurrent use, and
// whether they all fit does not depend on their order.
type Account struct{ left atomic.Int64 }

// NewAccount returns the account of a module with so many functions and bytes of code.
func NewAccount(funcs int, codeSize uint64) *Account {
	a := new(Account)
	a.left.Store(allowance(funcs, codeSize))
	return a
}

// A Meter measures one function after another. Outside Run, or if it is nil, it allows
// everything.
type Meter struct {
	ctx     context.Context
	account *Account
	index   uint32
	last    Cost
	// The function has spent some steps, of which the account has been told of some.
	spent, posted, limit int64
}

// postEvery is how many steps may pass before the account and the context are consulted.
const postEvery = 1 << 16

// stop is the value of the panic that ends a function.
type stop struct{ err error }

// Run calls compile, which spends steps on the function of the given index and size.
// It returns an *Error or the context's error if compile was cut short; the compiler's
// buffers are then unfit for reuse, and the account has its steps back.
func (m *Meter) Run(ctx context.Context, account *Account, index uint32, size int, compile func()) (err error) {
	*m = Meter{ctx: ctx, account: account, index: index, limit: allowance(1, uint64(size))}
	defer func() {
		posted := m.posted
		*m = Meter{}
		switch cause := recover().(type) {
		case nil:
		case stop:
			account.left.Add(posted)
			err = cause.err
		default:
			panic(cause)
		}
	}()
	m.Poll()
	if compile(); m.spent > m.posted {
		m.post()
	}
	return nil
}

// Spend pays for n of something.
func (m *Meter) Spend(cost Cost, n int) {
	if m != nil && m.ctx != nil && n > 0 {
		if m.spent, m.last = m.spent+costs[cost].steps*int64(n), cost; m.spent-m.posted >= postEvery {
			m.post()
		}
	}
}

func (m *Meter) post() {
	left := m.account.left.Add(m.posted - m.spent)
	if m.posted = m.spent; left < 0 || m.spent > m.limit {
		panic(stop{&Error{int(m.index), costs[m.last].name}})
	}
	m.Poll()
}

// Poll ends the function if its context is done.
func (m *Meter) Poll() {
	if m != nil && m.ctx != nil {
		if err := m.ctx.Err(); err != nil {
			panic(stop{err})
		}
	}
}
