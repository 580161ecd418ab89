// Package build compiles a module of portable IR to a file: a linked wasm module,
// a relocatable wasm object or an ELF object. It changes nothing in the module,
// which must have passed verify.Module.
package build

import (
	"iter"
	"slices"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/verify"
)

// extensible returns a module to which symbols can be added without changing m.
func extensible(m *ir.Module) *ir.Module {
	return &ir.Module{Symbols: slices.Clone(m.Symbols), Text: m.Text}
}

// checkReserved refuses the names that the output has another use for.
func checkReserved(m *ir.Module, names ...string) error {
	for _, name := range names {
		if i, taken := m.Find(name); taken {
			return verify.InSymbol(m, m.Symbols[i], "on this target its name is reserved")
		}
	}
	return nil
}

// instructions yields those of f, each with what follows it in its block.
func instructions(f *ir.Func) iter.Seq2[ir.Value, []ir.Value] {
	return func(yield func(ir.Value, []ir.Value) bool) {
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
