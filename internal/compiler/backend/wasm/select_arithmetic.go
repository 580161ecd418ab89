package wasm

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// selectArithmetic covers a comparison, arithmetic, a conversion or a vector operation, and
// returns the number of instructions covered.
func (b *Backend) selectArithmetic(insts []ssa.Value) int {
	if b.module.Features&WideArithmetic != 0 {
		if covered := b.selectWide(insts); covered > 0 {
			return covered
		}
	}
	if fused := b.selectLaneStore(insts); fused {
		return 2
	}
	v := insts[0]
	inst := *b.f.Inst(v)
	if expanded := b.expand(v, inst); expanded {
		return 1
	}

	args := b.argsOf(v)
	isIntegerSum := inst.Shape.IsInt() && (inst.Op == ssa.Add || inst.Op == ssa.Sub)
	var in instr
	switch {
	case inst.Op.Info().Imm == ssa.ImmNumber:
		in.lane = uint8(inst.Imm)
	case inst.Op == ssa.Shuffle:
		in.x = uint32(b.f.Inst(args[2]).Imm) // The lanes are an immediate in wasm.
		args = args[:2]
	case isIntegerSum && b.values[args[1]].constant:
		c := inst.Type.Signed(b.f.Inst(args[1]).Imm)
		if symbol, addend, ok := b.symbolPlus(args[0], c); ok && inst.Op == ssa.Add {
			b.selectSymbol(v, symbol, addend)
			return 1
		}
		// In signed LEB128, -64 is a byte shorter than 64.
		if signedSize(-c) < signedSize(c) {
			inst.Op = opposite(inst.Op)
			args[1] = b.number(inst.Type, uint64(-c))
		}
	case len(args) == 2 && inst.Shape.IsInt() && b.definedOutOfOrder(args[0], args[1]):
		// Operands that are pushed in the order of their definitions need no local.
		if inst.Op.IsComparison() {
			inst.Op = inst.Op.Swapped()
			args[0], args[1] = args[1], args[0]
		} else if inst.Op.Has(ssa.Commutative) {
			args[0], args[1] = args[1], args[0]
		}
	}
	in.op = b.opFor(inst.Op, inst.Shape)
	b.define(v, effectOf(inst.Op), args, in)
	return 1
}

// definedOutOfOrder reports whether the current block defines y, for a single use, and then x.
func (b *Backend) definedOutOfOrder(x, y ssa.Value) bool {
	first := &b.values[y]
	definedHere := first.block == b.selecting.ID && first.operation != noOperation
	return definedHere && first.irUses == 1 && b.values[x].operation > first.operation
}

// opposite exchanges Add and Sub.
func opposite(op ssa.Op) ssa.Op {
	if op == ssa.Add {
		return ssa.Sub
	}
	return ssa.Add
}

// selectWide puts together the 128-bit arithmetic that the translator spells in halves. It
// returns the number of instructions covered, which is 0 if they are something else. The wide
// instructions push the low half and then the high half.
func (b *Backend) selectWide(insts []ssa.Value) int {
	v := insts[0]
	inst := b.f.Inst(v)
	if inst.Shape != ssa.I64 {
		return 0
	}
	x, y := inst.Args[0], inst.Args[1]
	switch inst.Op {
	case ssa.MulHighS, ssa.MulHighU:
		b.define(ssa.None, pure, []ssa.Value{x, y}, multiplyWide(inst.Op), set(v), instr{op: wasm.OpDrop})
		return 1
	case ssa.Mul:
		if high := insts[1]; b.computes(high, ssa.MulHighS, x, y) || b.computes(high, ssa.MulHighU, x, y) {
			b.define(v, ordered, []ssa.Value{x, y}, multiplyWide(b.f.Inst(high).Op), set(high))
			return 2
		}
	case ssa.Add, ssa.Sub:
		return b.selectWideSum(insts)
	}
	return 0
}

// selectWideSum matches these instructions, or the like with sub:
//
//	low     = add x, y
//	carried = lt_u low, x      (for sub: lt_u x, y)
//	carry   = extend_i32_u carried
//	upper   = add xHigh, yHigh
//	high    = add upper, carry
func (b *Backend) selectWideSum(insts []ssa.Value) int {
	const length = 5
	if len(insts) <= length {
		return 0
	}
	low, carried, carry, upper, high := insts[0], insts[1], insts[2], insts[3], insts[4]
	op := b.f.Inst(low).Op
	x, y := b.f.Inst(low).Args[0], b.f.Inst(low).Args[1]
	xHigh, yHigh := b.f.Inst(upper).Args[0], b.f.Inst(upper).Args[1]

	wide := instr{op: wasm.OpI64Add128}
	findsCarry := b.computes(carried, ssa.LtU, low, x)
	if op == ssa.Sub {
		wide.op = wasm.OpI64Sub128
		findsCarry = b.computes(carried, ssa.LtU, x, y)
	}
	if !findsCarry || !b.computes(carry, ssa.ExtendI32U, carried, ssa.None) {
		return 0
	}
	if b.f.Inst(upper).Op != op || !b.computes(high, op, upper, carry) {
		return 0
	}
	// The wide instruction cannot read its own result, and gives none of the values in between.
	if xHigh == low || yHigh == low {
		return 0
	}
	for _, v := range [...]ssa.Value{carried, carry, upper} {
		if b.values[v].irUses != 1 {
			return 0
		}
	}
	b.define(low, ordered, []ssa.Value{x, xHigh, y, yHigh}, wide, set(high))
	return length
}

// computes reports whether v is x op y.
func (b *Backend) computes(v ssa.Value, op ssa.Op, x, y ssa.Value) bool {
	inst := b.f.Inst(v)
	return inst.Op == op && inst.Args == [3]ssa.Value{x, y}
}

func multiplyWide(high ssa.Op) instr {
	if high == ssa.MulHighS {
		return instr{op: wasm.OpI64MulWideS}
	}
	return instr{op: wasm.OpI64MulWideU}
}
