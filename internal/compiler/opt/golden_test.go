package opt_test

import (
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/verify"
	"github.com/tamarack/tamarack/internal/testing/golden"
)

// runTable runs the rows of the optimizer's table that native code gets. The test's functions mix
// the operations of several levels, so they are verified at none in particular.
func runTable(f *ssa.Func, without opt.Switches) error {
	if err := verify.Func(f); err != nil {
		return err
	}
	state := &pass.State{Func: *f, Settings: pass.Settings{Without: without}}
	state.Func.Level = ssa.Native
	pipeline := pass.Pipeline[*pass.State]{{Name: "optimize", OptimizeFor: pass.Speed}}
	if err := pipeline.Run(state); err != nil {
		return err
	}
	*f = state.Func
	f.Level = ssa.AnyLevel
	return verify.Func(f)
}

// shorten runs the passes that only make wasm output shorter.
func shorten(o *opt.Optimizer, f *ssa.Func) error {
	o.FoldProvenOffsets(f)
	o.DropOverwrittenGlobals(f)
	o.RemoveDeadCode(f)
	o.Sink(f)
	return verify.Func(f)
}

// Functions whose names start with "expand" also get the switch Expand. Those that start with
// "shorten" get only the passes of shorten.
func TestGolden(t *testing.T) {
	var o opt.Optimizer
	golden.Run(t, "testdata/*.ir", func(t *testing.T, input string) string {
		funcs, err := tir.Parse([]byte(input))
		if err != nil {
			t.Fatal(err)
		}
		var out []string
		for _, f := range funcs {
			switch {
			case strings.HasPrefix(f.Name, "shorten"):
				err = shorten(&o, f)
			case strings.HasPrefix(f.Name, "expand"):
				err = runTable(f, 0)
			default:
				err = runTable(f, opt.Expand)
			}
			if err != nil {
				t.Fatal(err)
			}
			out = append(out, tir.Print(f))
		}
		return strings.Join(out, "\n")
	})
}
