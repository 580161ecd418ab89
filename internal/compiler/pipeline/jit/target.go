package jit

import (
	"cmp"
	"runtime"
	"sync"

	"github.com/tamarack/tamarack/internal/compiler/backend/amd64"
	"github.com/tamarack/tamarack/internal/compiler/backend/arm64"
	"github.com/tamarack/tamarack/internal/compiler/lower"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/contract/machcode"
)

// Targets holds, by architecture, what to compile for when the Linux machine that
// will run the code is not known.
var Targets = map[string]*codegen.Target{"amd64": amd64.SegmentTarget, "arm64": arm64.Target}

// DefaultTarget returns the one for this architecture, or amd64 if it has none.
func DefaultTarget() *codegen.Target { return cmp.Or(Targets[runtime.GOARCH], Targets["amd64"]) }

// helpers holds the helpers of one target, compiled when first needed. They do not
// depend on the module.
type helpers [machcode.NumHelpers]func() (machcode.Piece, error)

var helpersByOptions sync.Map

func helpersFor(options Options) *helpers {
	known, ok := helpersByOptions.Load(options)
	if !ok {
		all := new(helpers)
		for i := range all {
			all[i] = sync.OnceValues(func() (machcode.Piece, error) { return compileHelper(options, machcode.FirstHelper+machcode.Symbol(i)) })
		}
		known, _ = helpersByOptions.LoadOrStore(options, all)
	}
	return known.(*helpers)
}

func compileHelper(options Options, symbol machcode.Symbol) (p machcode.Piece, err error) {
	if symbol == machcode.TrapStub {
		options.Target.EmitTrapStub(&p)
		return p, nil
	}
	w := newWorker(&unit{options: options})
	defer w.release()
	w.index = symbol
	lower.Helper(symbol, &w.f)
	err = w.finish(pipeline[firstAfterLowering:], &p)
	return p, err
}
