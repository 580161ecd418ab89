package pass

import (
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/ssa"
)

// AddOptimization gives the optimizer's table another row until the test ends.
func AddOptimization(t *testing.T, name string, goals Goal, levels ssa.Level, run func(*opt.Optimizer, *ssa.Func)) {
	old := optimizations
	optimizations = append(slices.Clip(old), optimization{name: name, goals: goals, levels: levels, run: method(run)})
	t.Cleanup(func() { optimizations = old })
}
