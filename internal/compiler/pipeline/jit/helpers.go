package jit

import (
	"sync"

	"github.com/tamarack/tamarack/internal/compiler/lower"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/contract/machcode"
)

// Helpers do not depend on the module, so each is compiled once for the whole process, when
// a module first needs it.

// A helperKind holds the options that a helper's code depends on.
type helperKind struct {
	target               *codegen.Target
	checked, selfPolling bool
	verify               bool // which changes no code, but must not be skipped
}

// A helperSet has, for each helper, a function that returns its code.
type helperSet [machcode.NumHelpers]func() (machcode.Piece, error)

var helperSets sync.Map // from helperKind to *helperSet

func helpersFor(options Options) *helperSet {
	kind := helperKind{options.Target, options.Checked, options.SelfPolling, options.Verify}
	if known, ok := helperSets.Load(kind); ok {
		return known.(*helperSet)
	}
	set := new(helperSet)
	for i := range set {
		symbol := machcode.FirstHelper + machcode.Symbol(i)
		set[i] = sync.OnceValues(func() (machcode.Piece, error) { return kind.compile(symbol) })
	}
	known, _ := helperSets.LoadOrStore(kind, set)
	return known.(*helperSet)
}

func (kind helperKind) compile(symbol machcode.Symbol) (machcode.Piece, error) {
	var piece machcode.Piece
	if symbol == machcode.TrapStub {
		kind.target.EmitTrapStub(&piece)
		return piece, nil
	}
	options := Options{Target: kind.target, Checked: kind.checked, SelfPolling: kind.selfPolling, Verify: kind.verify}
	w := newWorker(&unit{options: options})
	w.FuncIndex = symbol
	lower.Helper(symbol, &w.Func)
	if err := w.compile(pipeline.From(stageOptimize), &piece); err != nil {
		return piece, err
	}
	w.release()
	return piece, nil
}
