package legalize

import (
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// stackAlign is what both C conventions keep the stack pointer a multiple of.
const stackAlign = 16

func alignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }

// A rewriter is an ssa.Rewriter with what the passes of this package share.
type rewriter struct{ ssa.Rewriter }

func (r *rewriter) stackSlot(t ssa.Type, size, align uint64) ssa.Value {
	return r.Emit(ssa.Inst{Op: ssa.StackSlot, Type: t, Imm: size, Aux: ssa.AlignmentAux(uint32(align))})
}

func (r *rewriter) symbolAddress(symbol uint32) ssa.Value {
	return r.Emit(ssa.Inst{Op: ssa.SymbolAddress, Type: ssa.I64, Aux: ssa.IndexAux(symbol)})
}

func typesOf(f *ssa.Func, values []ssa.Value) []ssa.Type {
	types := make([]ssa.Type, len(values))
	for i, v := range values {
		types[i] = f.TypeOf(v)
	}
	return types
}

// prependToEntry puts instructions at the start of f, just after its parameters.
func prependToEntry(f *ssa.Func, values ...ssa.Value) {
	entry := f.Entry()
	params := 0
	for f.Inst(entry.Insts[params]).Op == ssa.Param {
		params++
	}
	entry.Insts = slices.Insert(entry.Insts, params, values...)
}
