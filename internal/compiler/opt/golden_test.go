package opt_test

import (
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/verify"
	"github.com/tamarack/tamarack/internal/testing/golden"
)

// optimize runs the middle end on a function, which must verify at each step.
func optimize(o *opt.Optimizer, f *ssa.Func, switches opt.Switches) error {
	if err := verify.Func(f); err != nil {
		return err
	}
	o.Simplify(f, switches)
	o.MergeBlocks(f)
	if err := verify.Func(f); err != nil {
		return err
	}
	o.RemoveDeadCode(f)
	o.ThreadJumps(f)
	return verify.Func(f)
}

// Functions whose names start with "expand" also get what only machines have.
func TestGolden(t *testing.T) {
	var o opt.Optimizer
	golden.Run(t, "testdata/*.ir", func(t *testing.T, input string) string {
		funcs, err := tir.Parse([]byte(input))
		if err != nil {
			t.Fatal(err)
		}
		var out []string
		for _, f := range funcs {
			switches := opt.All &^ opt.Expand
			if strings.HasPrefix(f.Name, "expand") {
				switches = opt.All
			}
			if err := optimize(&o, f, switches); err != nil {
				t.Fatal(err)
			}
			out = append(out, tir.Print(f))
		}
		return strings.Join(out, "\n")
	})
}
