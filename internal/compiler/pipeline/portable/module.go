package portable

import (
	"iter"
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// extensible returns a module to which symbols can be added without changing m.
func extensible(m *ssa.Module) *ssa.Module {
	return &ssa.Module{Symbols: slices.Clone(m.Symbols), Text: m.Text}
}

// checkReserved refuses the names that the output has another use for.
func checkReserved(m *ssa.Module, names ...string) error {
	for _, name := range names {
		if i, taken := m.Find(name); taken {
			return verify.InSymbol(m, m.Symbols[i], "on this target its name is reserved")
		}
	}
	return nil
}

// instructions yields those of f, each with what follows it in its block.
func instructions(f *ssa.Func) iter.Seq2[ssa.Value, []ssa.Value] {
	return func(yield func(ssa.Value, []ssa.Value) bool) {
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
