package wasm

import (
	"math"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// selectArithmetic covers comparisons, arithmetic, conversions and vector operations.
func (b *Backend) selectArithmetic(insts []ssa.Value) int {
	if b.module.Features&WideArithmetic != 0 {
		if n := b.selectWide(insts); n > 0 {
			return n
		}
	}
	if b.selectLaneStore(insts) {
		return 2
	}
	v := insts[0]
	inst := *b.f.Inst(v)
	if b.expand(v, inst) {
		return 1
	}
	args, in := b.argsOf(v), instr{}
	switch {
	case inst.Op.Info().Imm == ssa.ImmNumber:
		in.lane = uint8(inst.Imm)
	case inst.Op == ssa.Shuffle:
		args, in.x = args[:2], uint32(b.f.Inst(args[2]).Imm)
	case inst.Shape.IsInt() && (inst.Op == ssa.Add || inst.Op == ssa.Sub) && b.values[args[1]].constant:
		c := inst.Type.Signed(b.f.Inst(args[1]).Imm)
		if symbol, addend, ok := b.symbolPlus(args[0], c); ok && inst.Op == ssa.Add {
			b.selectSymbol(v, symbol, addend)
			return 1
		}
		if signedSize(-c) < signedSize(c) {
			inst.Op = opposite(inst.Op)
			args[1] = b.number(inst.Type, uint64(-c))
		}
	case len(args) == 2 && inst.Shape.IsInt() && b.comesLater(args[0], args[1]):
		// Operands that are pushed in the order of their definitions need no local.
		if inst.Op.IsComparison() {
			inst.Op, args[0], args[1] = inst.Op.Swapped(), args[1], args[0]
		} else if inst.Op.Has(ssa.Commutative) {
			args[0], args[1] = args[1], args[0]
		}
	}
	in.op = b.opFor(inst.Op, inst.Shape)
	b.define(v, effectOf(inst.Op), args, in)
	return 1
}

// comesLater reports whether this block defines y, for one use, and then x.
func (b *Backend) comesLater(x, y ssa.Value) bool {
	first := &b.values[y]
	return first.block == b.selecting.ID && first.operation != noOperation && first.irUses == 1 &&
		b.values[x].operation > first.operation
}

// symbolPlus matches v against the address of a symbol, and adds c to its addend.
func (b *Backend) symbolPlus(v ssa.Value, c int64) (symbol uint32, addend int64, ok bool) {
	inst := b.f.Inst(v)
	addend = int64(inst.Imm) + c
	if inst.Op != ssa.SymbolAddress {
		return 0, 0, false
	}
	return inst.Index(), addend, addend == int64(int32(addend))
}

func (b *Backend) selectSymbol(v ssa.Value, symbol uint32, addend int64) {
	if !b.module.Relocatable || addend < math.MinInt32 || addend > math.MaxInt32 {
		refuse("the address of symbol %d plus %d cannot be relocated", symbol, addend)
	}
	inst := b.f.Inst(v)
	*inst = ssa.Inst{Op: ssa.SymbolAddress, Type: inst.Type, Aux: ssa.IndexAux(symbol), Imm: uint64(addend)}
	in := instr{op: wasm.OpI32Const + wasm.Op(inst.Type-ssa.I32)}
	b.define(v, pure, nil, in.at(symbol, addend))
}

// at returns in with a symbol's address as its constant or offset.
func (in instr) at(symbol uint32, addend int64) instr {
	in.lane, in.y = in.lane|symbolic, uint64(symbol)<<32|uint64(uint32(addend))
	return in
}

// selectWide puts together the 128-bit arithmetic that the translator spells in
// halves. It returns the number of instructions covered.
func (b *Backend) selectWide(insts []ssa.Value) int {
	f, low := b.f, insts[0]
	first := *f.Inst(low)
	is := func(i int, op ssa.Op, x, y ssa.Value) bool {
		return i < len(insts) && f.Inst(insts[i]).Op == op && f.Inst(insts[i]).Args == [3]ssa.Value{x, y}
	}
	x, y := first.Args[0], first.Args[1]
	switch {
	case first.Shape != ssa.I64:
	case first.Op == ssa.MulHighS, first.Op == ssa.MulHighU:
		b.define(ssa.None, pure, []ssa.Value{x, y}, multiplyWide(first.Op), set(low), instr{op: wasm.OpDrop})
		return 1
	case first.Op == ssa.Mul && (is(1, ssa.MulHighS, x, y) || is(1, ssa.MulHighU, x, y)):
		b.define(low, ordered, []ssa.Value{x, y}, multiplyWide(f.Inst(insts[1]).Op), set(insts[1]))
		return 2
	case len(insts) > 5 && (first.Op == ssa.Add && is(1, ssa.LtU, low, x) || first.Op == ssa.Sub && is(1, ssa.LtU, x, y)):
		upper := *f.Inst(insts[3])
		for _, v := range insts[1:4] {
			if b.values[v].irUses != 1 {
				return 0
			}
		}
		if upper.Op != first.Op || upper.Args[0] == low || upper.Args[1] == low ||
			!is(2, ssa.ExtendI32U, insts[1], ssa.None) || !is(4, first.Op, insts[3], insts[2]) {
			return 0
		}
		in := instr{op: wasm.OpI64Add128}
		if first.Op == ssa.Sub {
			in.op = wasm.OpI64Sub128
		}
		b.define(low, ordered, []ssa.Value{x, upper.Args[0], y, upper.Args[1]}, in, set(insts[4]))
		return 5
	}
	return 0
}

func multiplyWide(high ssa.Op) instr {
	if high == ssa.MulHighS {
		return instr{op: wasm.OpI64MulWideS}
	}
	return instr{op: wasm.OpI64MulWideU}
}

// opposite exchanges Add and Sub.
func opposite(op ssa.Op) ssa.Op {
	if op == ssa.Add {
		return ssa.Sub
	}
	return ssa.Add
}
