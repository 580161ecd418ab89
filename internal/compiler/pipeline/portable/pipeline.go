package portable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A batch is the functions of one module, which share a budget. Each of their
// instructions counts as a byte of code.
type batch struct {
	ctx     context.Context
	module  *ssa.Module
	account *budget.Account
	check   bool
}

func newBatch(ctx context.Context, m *ssa.Module, functions []uint32, check bool) *batch {
	var size uint64
	for _, symbol := range functions {
		size += uint64(len(m.Symbols[symbol].Func.Insts))
	}
	return &batch{ctx, m, budget.NewAccount(len(functions), size, budget.NoLimit), check}
}

// A worker holds what every pipeline reuses from one function to the next.
type worker struct {
	symbol    uint32
	f         ssa.Func
	meter     budget.Meter
	graph     cfg.Graph
	optimizer opt.Optimizer
}

// begin copies the part of a function that can be reached.
func (w *worker) begin(m *ssa.Module, symbol uint32) *ssa.Func {
	w.symbol, w.f.Meter = symbol, &w.meter
	w.f.CopyFrom(m.Symbols[symbol].Func)
	w.graph.Sort(&w.f)
	return &w.f
}

func (w *worker) optimize(switches opt.Switches) {
	w.optimizer.Simplify(&w.f, switches)
	w.optimizer.MergeBlocks(&w.f)
	w.optimizer.RemoveDeadCode(&w.f)
}

func (w *worker) verifyIR() error { return verify.Func(&w.f) }

// A pass is one step in the compilation of a function by a worker of type W.
type pass[W any] struct {
	name  string
	run   func(W)
	check func(W) error // what must hold afterwards
}

// A pipeline compiles a function.
type pipeline[W interface {
	begin(*ssa.Module, uint32) *ssa.Func
}] struct {
	passes []pass[W]
	// costly is what the passes spend the budget on, in the terms of the portable IR.
	costly string
}

// run turns a fault of the compiler into an error, so that it spares the host. After
// any error the worker is unfit for further use.
func (p pipeline[W]) run(b *batch, w W, symbol uint32) (err error) {
	s := b.module.Symbols[symbol]
	var current pass[W]
	internal := func(fault any) error {
		return fmt.Errorf("internal compiler error in function %q, pass %s: %v", s.Name, current.name, fault)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = internal(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
		}
	}()
	f := w.begin(b.module, symbol)
	stopped := f.Meter.Run(b.ctx, b.account, budget.Job{Index: symbol, Size: len(f.Insts), Do: func() {
		for _, current = range p.passes {
			f.Meter.Poll()
			if current.run(w); b.check && current.check != nil {
				if fault := current.check(w); fault != nil {
					err = internal(fault)
					return
				}
			}
		}
	}})
	if errors.As(stopped, new(*budget.Error)) {
		return verify.InSymbol(b.module, s, "it is too complex to compile: it has too many %s for its size", p.costly)
	}
	return cmp.Or(stopped, err)
}
