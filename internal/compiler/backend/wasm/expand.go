package wasm

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// expand spells out v in several instructions if the module's features have no single one for
// it, and reports whether it did.
func (b *Backend) expand(v ssa.Value, inst ssa.Inst) bool {
	x, y := inst.Args[0], inst.Args[1]
	var result ssa.Value
	switch inst.Op {
	case ssa.Extend8S, ssa.Extend16S, ssa.Extend32S:
		if b.module.Features&SignExtension != 0 {
			return false
		}
		switch inst.Op {
		case ssa.Extend8S:
			result = b.extendSign(x, 8)
		case ssa.Extend16S:
			result = b.extendSign(x, 16)
		default:
			wrap := instr{op: b.opFor(ssa.WrapI64, ssa.I32)}
			extend := instr{op: b.opFor(ssa.ExtendI32S, ssa.I64)}
			b.define(v, pure, []ssa.Value{x}, wrap, extend)
			return true
		}
	case ssa.ByteSwap:
		result = b.swapBytes(x)
	case ssa.MulHighU:
		result = b.multiplyHigh(x, y)
	case ssa.MulHighS:
		result = b.multiplyHighSigned(x, y)
	case ssa.Eq, ssa.Ne:
		if !isReference(inst.Shape) {
			return false
		}
		result = b.compareReferences(v, inst)
	default:
		return false
	}
	b.define(v, pure, []ssa.Value{result}) // With no code, the operation passes its operand on.
	return true
}

// binary derives x op y.
func (b *Backend) binary(op ssa.Op, x, y ssa.Value) ssa.Value {
	t := b.f.TypeOf(x)
	return b.derive(t, numberTypes[t], instr{op: b.opFor(op, t)}, x, y)
}

// withConst derives x op a constant.
func (b *Backend) withConst(op ssa.Op, x ssa.Value, bits uint64) ssa.Value {
	return b.binary(op, x, b.number(b.f.TypeOf(x), bits))
}

// extendSign extends the sign of the low bits of x, with two shifts.
func (b *Backend) extendSign(x ssa.Value, bits uint64) ssa.Value {
	unused := b.f.TypeOf(x).Bits() - bits
	atTop := b.withConst(ssa.Shl, x, unused)
	return b.withConst(ssa.ShrS, atTop, unused)
}

func (b *Backend) compareReferences(v ssa.Value, inst ssa.Inst) ssa.Value {
	x, y := inst.Args[0], inst.Args[1]
	var equal ssa.Value
	if b.values[y].typ == untypedNull && b.values[x].typ != untypedNull {
		equal = b.derive(ssa.I32, wasm.I32, instr{op: wasm.OpRefIsNull}, x)
	} else {
		equal = b.derive(ssa.I32, wasm.I32, instr{op: wasm.OpRefEq}, b.argsOf(v)...)
	}
	if inst.Op == ssa.Eq {
		return equal
	}
	return b.derive(ssa.I32, wasm.I32, instr{op: wasm.OpI32Eqz}, equal)
}

// swapBytes exchanges neighbouring bytes, then pairs of bytes, and last the two halves.
func (b *Backend) swapBytes(x ssa.Value) ssa.Value {
	half := b.f.TypeOf(x).Bits() / 2
	for width := uint64(8); width < half; width *= 2 {
		mask := ^uint64(0) / (1<<width + 1) // every other group of width bits
		up := b.withConst(ssa.Shl, b.withConst(ssa.And, x, mask), width)
		down := b.withConst(ssa.And, b.withConst(ssa.ShrU, x, width), mask)
		x = b.binary(ssa.Or, up, down)
	}
	return b.withConst(ssa.Rotl, x, half)
}

// multiplyHigh derives the upper half of an unsigned 128-bit product, by long multiplication
// with digits of 32 bits.
func (b *Backend) multiplyHigh(x, y ssa.Value) ssa.Value {
	low := func(v ssa.Value) ssa.Value { return b.withConst(ssa.And, v, 1<<32-1) }
	high := func(v ssa.Value) ssa.Value { return b.withConst(ssa.ShrU, v, 32) }
	x0, x1 := low(x), high(x)
	y0, y1 := low(y), high(y)

	x1y0 := b.binary(ssa.Mul, x1, y0)
	x0y0 := b.binary(ssa.Mul, x0, y0)
	inner := b.binary(ssa.Add, x1y0, high(x0y0))
	x0y1 := b.binary(ssa.Mul, x0, y1)
	outer := b.binary(ssa.Add, x0y1, low(inner))
	x1y1 := b.binary(ssa.Mul, x1, y1)
	sum := b.binary(ssa.Add, x1y1, high(inner))
	return b.binary(ssa.Add, sum, high(outer))
}

// multiplyHighSigned corrects the unsigned product: a negative factor, read as unsigned, adds the
// other factor to the upper half.
func (b *Backend) multiplyHighSigned(x, y ssa.Value) ssa.Value {
	yIfXNegative := b.binary(ssa.And, b.withConst(ssa.ShrS, x, 63), y)
	xIfYNegative := b.binary(ssa.And, b.withConst(ssa.ShrS, y, 63), x)
	excess := b.binary(ssa.Add, yIfXNegative, xIfYNegative)
	return b.binary(ssa.Sub, b.multiplyHigh(x, y), excess)
}
