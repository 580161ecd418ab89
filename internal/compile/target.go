package compile

import (
	"cmp"
	"runtime"
	"sync"

	"github.com/tamarack/tamarack/internal/backend/amd64"
	"github.com/tamarack/tamarack/internal/backend/arm64"
	"github.com/tamarack/tamarack/internal/backend/codegen"
	"github.com/tamarack/tamarack/internal/lower"
	"github.com/tamarack/tamarack/internal/object"
)

// Targets holds, by architecture, what to compile for when the Linux machine that
// will run the code is not known.
var Targets = map[string]*codegen.Target{"amd64": amd64.SegmentTarget, "arm64": arm64.Target}

// DefaultTarget returns the one for this architecture, or amd64 if it has none.
func DefaultTarget() *codegen.Target { return cmp.Or(Targets[runtime.GOARCH], Targets["amd64"]) }

// helpers holds the helpers of one target, compiled when first needed. They do not
// depend on the module.
type helpers [object.NumHelpers]func() (object.Piece, error)

var helpersByTarget sync.Map

func helpersFor(target *codegen.Target) *helpers {
	known, ok := helpersByTarget.Load(target)
	if !ok {
		all := new(helpers)
		for i := range all {
			all[i] = sync.OnceValues(func() (object.Piece, error) { return compileHelper(target, object.FirstHelper+object.Symbol(i)) })
		}
		known, _ = helpersByTarget.LoadOrStore(target, all)
	}
	return known.(*helpers)
}

func compileHelper(target *codegen.Target, symbol object.Symbol) (p object.Piece, err error) {
	if symbol == object.TrapStub {
		target.EmitTrapStub(&p)
		return p, nil
	}
	w := newWorker(&unit{options: Options{Target: target}})
	defer w.release()
	w.index = symbol
	lower.Helper(symbol, &w.f)
	err = w.finish(pipeline[firstAfterLowering:], &p)
	return p, err
}
