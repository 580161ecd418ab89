// Package jit compiles a validated wasm module to machine code that the runtime can run.
//
// Each function goes through the pipeline on its own, in parallel with the others, and comes
// out as a piece: its code, with relocations for the calls and the tables that describe it. The
// linker then lays out the pieces, and adds the helpers and call tables that they use. A helper
// is a function that belongs to no module, such as the one that copies memory.
//
// Read pipeline.go for the passes, compile.go for the work on a whole module, worker.go for the
// work on one function, and link.go. veneer.go extends calls that are out of reach, helpers.go
// compiles the helpers, and lazy.go compiles each function when it is first called. dump.go,
// stackmaps.go and trace.go show the compiler's work to people, with the names of names.go.
package jit

import (
	"cmp"
	"context"
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/parallel"
	"github.com/tamarack/tamarack/internal/compiler/lower"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// Options say what code to make. The zero Options make optimized code that relies on guard pages.
type Options struct {
	// Target is what to compile for, by default DefaultTarget.
	Target *codegen.Target
	// Verify checks the IR after every pass, the addresses of guest accesses, and the
	// register allocation.
	Verify bool
	// Checked makes code that needs no signal handler, for a context with layout.Context.WithChecks.
	Checked bool
	// Checked code polls: it tests a flag to learn whether it must yield. SelfPolling makes each
	// poll also count that flag down.
	SelfPolling bool
	// Unguarded makes code for a context with layout.Context.WithoutGuard. It checks its own
	// bounds, but its stack and its interruptions only if it is also Checked.
	Unguarded bool
	// These three turn parts of the optimizer off, for tests and for bisecting.
	Without                     opt.Switches
	NoInlining, NoJumpThreading bool
	Semantics                   translate.Semantics
	// Memory bounds what compiling takes. It has no effect on the code.
	Memory budget.Limit
	// Workers, if above zero, bounds the goroutines that compile. It has no effect on the code either.
	Workers int
}

// Layout returns that of the contexts which code with these options expects.
func (o Options) Layout(m *validate.Module) *layout.Context {
	context := layout.ContextOf(m)
	switch {
	case o.Unguarded:
		return context.WithoutGuard()
	case o.Checked:
		return context.WithChecks()
	}
	return context
}

// A unit is one module being compiled.
type unit struct {
	*validate.Module
	options    Options
	translated *translate.Module
	lowered    *lower.Module
	context    *layout.Context
	tailCalls  bool // some function makes one
	observer   pass.Observer
	names      symbolNames // nil unless the IR is to be shown
}

func newUnit(m *validate.Module, options Options) *unit {
	options.Target = cmp.Or(options.Target, DefaultTarget())
	context := options.Layout(m)
	lowered := lower.NewModule(m, context)
	translation := translate.Options{
		Inline: !options.NoInlining, ThreadJumps: !options.NoJumpThreading,
		FixedTable: lowered.FixedTable != nil, Semantics: options.Semantics, Memory: options.Memory,
	}
	makesTailCalls := func(s validate.Summary) bool { return s&validate.TailCalls != 0 }
	return &unit{
		Module:     m,
		options:    options,
		translated: translate.NewModule(m, translation),
		lowered:    lowered,
		context:    context,
		tailCalls:  slices.ContainsFunc(m.Summaries, makesTailCalls),
	}
}

// observe has the passes reported to the observer of ctx, if it has one.
func (u *unit) observe(ctx context.Context) {
	u.observer = pass.ObserverOf(ctx)
	if u.observer != nil {
		u.names = namesOf(u.Module)
	}
}

// bytesPerWorker is how much code it takes to be worth another goroutine.
const bytesPerWorker = 8 << 10

// Module compiles every function of m. The result does not depend on the
// number of processors.
func Module(ctx context.Context, m *validate.Module, options Options) (*machcode.Module, error) {
	return ModuleIn(ctx, m, options, machcode.OnHeap)
}

// ModuleIn is Module with the code in memory that room provides.
func ModuleIn(ctx context.Context, m *validate.Module, options Options, room machcode.Room) (*machcode.Module, error) {
	u := newUnit(m, options)
	u.observe(ctx)
	wanted := 1 + int(u.translated.CodeSize()/bytesPerWorker)
	if options.Workers > 0 {
		wanted = min(wanted, options.Workers)
	}
	workers := parallel.Workers(wanted, func() *worker { return newWorker(u) })
	queue := u.workOrder(len(workers))
	pieces := make([]machcode.Piece, len(m.Funcs), len(m.Funcs)+machcode.NumHelpers)
	err := parallel.Among(ctx, workers, len(queue), func(w *worker, job int) error {
		defined := queue[job]
		return w.function(ctx, u.translated.Account, m.Imported[wasm.ExternFunc]+defined, &pieces[defined])
	})
	if err != nil {
		return nil, err
	}
	for _, w := range workers {
		w.release()
	}
	return u.linkWhole(pieces, room)
}

// workOrder lists the defined functions. For several workers the largest go first, so that no
// worker is left with a large one at the end.
func (u *unit) workOrder(workers int) []uint32 {
	queue := make([]uint32, len(u.Funcs))
	for i := range queue {
		queue[i] = uint32(i)
	}
	if workers > 1 {
		size := func(i uint32) int { return len(u.Funcs[i].Body.Code) }
		slices.SortFunc(queue, func(i, j uint32) int { return cmp.Compare(size(j), size(i)) })
	}
	return queue
}
