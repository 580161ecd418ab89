package wasm

import (
	"math"

	"github.com/tamarack/tamarack/internal/ssa"
)

// symbolPlus matches v against the address of a symbol, and adds c to its addend. It fails if
// the sum does not fit a relocation.
func (b *Backend) symbolPlus(v ssa.Value, c int64) (symbol uint32, addend int64, ok bool) {
	inst := b.f.Inst(v)
	if inst.Op != ssa.SymbolAddress {
		return 0, 0, false
	}
	addend = int64(inst.Imm) + c
	return inst.Index(), addend, fitsAddend(addend)
}

func fitsAddend(n int64) bool { return math.MinInt32 <= n && n <= math.MaxInt32 }

// selectSymbol defines v as a symbol's address plus an addend. It rewrites v's instruction to say
// so, which lets v's users fold more constants into it.
func (b *Backend) selectSymbol(v ssa.Value, symbol uint32, addend int64) {
	if !b.module.Relocatable || !fitsAddend(addend) {
		refuse("the address of symbol %d plus %d cannot be relocated", symbol, addend)
	}
	inst := b.f.Inst(v)
	*inst = ssa.Inst{Op: ssa.SymbolAddress, Type: inst.Type, Aux: ssa.IndexAux(symbol), Imm: uint64(addend)}
	in := instr{op: constOps[inst.Type]}
	b.define(v, pure, nil, in.withSymbol(symbol, addend))
}
