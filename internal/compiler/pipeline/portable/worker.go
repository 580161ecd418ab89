package portable

import (
	"cmp"
	"context"
	"errors"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A batch is the functions of one module, which share a budget. Each of their
// instructions counts as a byte of code.
type batch struct {
	ctx      context.Context
	module   *ssa.Module
	account  *budget.Account
	settings pass.Settings
	// costly says what the pipeline spends the budget on, in the terms of the portable IR.
	costly string
}

func newBatch(ctx context.Context, m *ssa.Module, functions []uint32, verify bool, costly string) *batch {
	var size uint64
	for _, symbol := range functions {
		size += uint64(len(m.Symbols[symbol].Func.Insts))
	}
	return &batch{
		ctx:      ctx,
		module:   m,
		account:  budget.NewAccount(len(functions), size, budget.NoLimit),
		settings: pass.Settings{Verify: verify, Observer: pass.ObserverOf(ctx)},
		costly:   costly,
	}
}

// A worker holds what the native and the wasm pipeline both reuse from one function to the next.
type worker struct {
	pass.State
	source *ssa.Func // in the module, which must not change
	meter  budget.Meter
	graph  cfg.Graph
}

// compile makes a symbol's function the current one, and calls run within that
// function's budget. After any error the worker is unfit for further use.
func (w *worker) compile(b *batch, symbol uint32, run func() error) (err error) {
	s := b.module.Symbols[symbol]
	w.Settings = b.settings
	w.FuncIndex = symbol
	w.Func.Meter = &w.meter
	w.source = s.Func

	job := budget.Job{Index: symbol, Size: len(s.Func.Insts), Do: func() { err = run() }}
	stopped := w.meter.Run(b.ctx, b.account, job)
	if _, tooCostly := errors.AsType[*budget.Error](stopped); tooCostly {
		return verify.InSymbol(b.module, s, "it is too complex to compile: it has too many %s for its size", b.costly)
	}
	return cmp.Or(stopped, err)
}

// copySource copies the blocks that can be reached.
func (w *worker) copySource() {
	w.Func.CopyFrom(w.source)
	w.graph.Sort(&w.Func)
}

func (w *worker) removeDeadCode() { w.Optimizer.RemoveDeadCode(&w.Func) }
