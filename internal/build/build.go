// Package build compiles a module of portable IR to a file: a linked wasm module,
// a relocatable wasm object or an ELF object. It changes nothing in the module,
// which must have passed verify.Module.
package build

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tamarack/tamarack/internal/cfg"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/verify"
	"github.com/tamarack/tamarack/internal/opt"
)

// A worker holds what every pipeline reuses from one function to the next.
type worker struct {
	symbol    uint32
	f         ir.Func
	graph     cfg.Graph
	optimizer opt.Optimizer
}

// A pass is one step in the compilation of a function by a worker of type W.
type pass[W any] struct {
	name  string
	run   func(W)
	check func(W) error // what must hold afterwards
}

// begin copies the part of a function that can be reached.
func (w *worker) begin(m *ir.Module, symbol uint32) {
	w.symbol = symbol
	w.f.CopyFrom(m.Symbols[symbol].Func)
	w.graph.Sort(&w.f)
}

func (w *worker) optimize(switches opt.Switches) {
	w.optimizer.Simplify(&w.f, switches)
	w.optimizer.MergeBlocks(&w.f)
	w.optimizer.RemoveDeadCode(&w.f)
}

func (w *worker) verifyIR() error { return verify.Func(&w.f) }

// run turns a fault of the compiler into an error, so that it spares the host.
func run[W any](w W, function string, passes []pass[W], check bool) (err error) {
	var current pass[W]
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
		if err != nil {
			err = fmt.Errorf("internal compiler error in function %q, pass %s: %w", function, current.name, err)
		}
	}()
	for _, current = range passes {
		if current.run(w); check && current.check != nil {
			if err := current.check(w); err != nil {
				return err
			}
		}
	}
	return nil
}

// inParallel does n jobs, on as many goroutines as there are processors. Each of
// those gets its function from newWorker. The error is that of the first job to
// have one, however they were scheduled.
func inParallel(ctx context.Context, n int, newWorker func() func(job int) error) error {
	var group errgroup.Group
	var next atomic.Int64
	errs := make([]error, n)
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			do := newWorker()
			for job := next.Add(1) - 1; job < int64(n) && ctx.Err() == nil; job = next.Add(1) - 1 {
				errs[job] = do(int(job))
			}
			return ctx.Err()
		})
	}
	return cmp.Or(group.Wait(), cmp.Or(errs...))
}

// extensible returns a module to which symbols can be added without changing m.
func extensible(m *ir.Module) *ir.Module {
	return &ir.Module{Symbols: slices.Clone(m.Symbols), Text: m.Text}
}

// checkReserved refuses the names that the output has another use for.
func checkReserved(m *ir.Module, names ...string) error {
	for _, name := range names {
		if i, taken := m.Find(name); taken {
			return verify.InSymbol(m, m.Symbols[i], "on this target its name is reserved")
		}
	}
	return nil
}

// instructions yields those of f, each with what follows it in its block.
func instructions(f *ir.Func) func(yield func(ir.Value, []ir.Value) bool) {
	return func(yield func(ir.Value, []ir.Value) bool) {
		for _, b := range f.Blocks {
			for i, v := range b.Insts {
				if !yield(v, b.Insts[i+1:]) {
					return
				}
			}
		}
	}
}

func alignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }
