package opt_test

import (
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/golden"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/text"
	"github.com/tamarack/tamarack/internal/ir/verify"
	"github.com/tamarack/tamarack/internal/opt"
)

// optimize runs the middle end on a function, which must verify at each step.
func optimize(o *opt.Optimizer, f *ir.Func, switches opt.Switches) error {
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
		funcs, err := text.Parse([]byte(input))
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
			out = append(out, text.Print(f))
		}
		return strings.Join(out, "\n")
	})
}
