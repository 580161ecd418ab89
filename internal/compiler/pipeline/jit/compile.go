// Package jit turns a validated module into native code: it runs the pipeline
// of pipeline.go on every function, in parallel, and links the results.
package jit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/parallel"
	"github.com/tamarack/tamarack/internal/compiler/lower"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// Options are mostly for tests and for bisecting. The zero Options make the best code.
type Options struct {
	// Target is what to compile for, by default DefaultTarget.
	Target *codegen.Target
	// Check verifies the IR after every pass, the addresses of guest accesses, and the
	// register allocation.
	Check bool
	// Checked makes code that needs no signal handler, for a context with layout.Context.WithChecks.
	Checked bool
	// SelfPolling makes each poll of checked code count its flag down.
	SelfPolling bool
	// Without turns parts of the optimizer off.
	Without                     opt.Switches
	NoInlining, NoJumpThreading bool
	Semantics                   translate.Semantics
	// Memory bounds what compiling takes. It has no effect on the code.
	Memory budget.Limit
}

// A unit is one module being compiled.
type unit struct {
	*validate.Module
	options    Options
	translated *translate.Module
	lowered    *lower.Module
	context    *layout.Context
	tailCalls  bool // some function makes one
}

func newUnit(m *validate.Module, options Options) *unit {
	options.Target = cmp.Or(options.Target, DefaultTarget())
	context := layout.ContextOf(m)
	if options.Checked {
		context = context.WithChecks()
	}
	lowered := lower.NewModule(m, context)
	translation := translate.Options{
		Inline: !options.NoInlining, ThreadJumps: !options.NoJumpThreading,
		FixedTable: lowered.FixedTable != nil, Semantics: options.Semantics, Memory: options.Memory,
	}
	return &unit{
		Module:     m,
		options:    options,
		translated: translate.NewModule(m, translation),
		lowered:    lowered,
		context:    context,
		tailCalls:  slices.ContainsFunc(m.Summaries, func(s validate.Summary) bool { return s&validate.TailCalls != 0 }),
	}
}

// bytesPerWorker is how much code it takes to be worth another goroutine.
const bytesPerWorker = 8 << 10

// Module compiles every function of m. The result does not depend on the
// number of processors.
func Module(ctx context.Context, m *validate.Module, options Options) (*machcode.Module, error) {
	return ModuleIn(ctx, m, options, machcode.OnHeap)
}

// ModuleIn is Module with the code in a given room.
func ModuleIn(ctx context.Context, m *validate.Module, options Options, room machcode.Room) (*machcode.Module, error) {
	u := newUnit(m, options)
	// The largest go first, so that no worker is left with one at the end.
	queue := make([]uint32, len(m.Funcs))
	for i := range queue {
		queue[i] = uint32(i)
	}
	workers := parallel.Workers(1+int(u.translated.CodeSize()/bytesPerWorker), func() *worker { return newWorker(u) })
	if len(workers) > 1 {
		slices.SortFunc(queue, func(i, j uint32) int { return cmp.Compare(len(m.Funcs[j].Body.Code), len(m.Funcs[i].Body.Code)) })
	}
	pieces := make([]machcode.Piece, len(m.Funcs), len(m.Funcs)+machcode.NumHelpers)
	err := parallel.Among(ctx, workers, len(queue), func(w *worker, job int) error {
		return w.function(ctx, u.translated.Account, m.Imported[wasm.ExternFunc]+queue[job], &pieces[queue[job]])
	})
	if err != nil {
		return nil, err
	}
	for _, w := range workers {
		w.release()
	}
	return u.linkWhole(pieces, room)
}

// An Error reports a fault of the compiler's own.
type Error struct {
	Function uint32
	Pass     string
	Cause    any
}

func (e *Error) Error() string {
	return fmt.Sprintf("internal compiler error in function %d, pass %s: %v", e.Function, e.Pass, e.Cause)
}
