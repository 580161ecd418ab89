package wasm

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/wasm"
)

// expand selects several instructions for an operation that the module's features
// have no instruction for, and reports whether v is such.
func (b *Backend) expand(v ir.Value, inst ir.Inst) bool {
	x, y := inst.Args[0], inst.Args[1]
	var result ir.Value
	switch inst.Op {
	case ir.Extend8S, ir.Extend16S, ir.Extend32S:
		if b.module.Features&SignExtension != 0 {
			return false
		}
		if inst.Op == ir.Extend32S {
			b.define(v, pure, []ir.Value{x}, instr{op: b.opFor(ir.WrapI64, ir.I32)}, instr{op: b.opFor(ir.ExtendI32S, ir.I64)})
			return true
		}
		unused := inst.Type.Bits() - 8
		if inst.Op == ir.Extend16S {
			unused = inst.Type.Bits() - 16
		}
		result = b.withConst(ir.ShrS, b.withConst(ir.Shl, x, unused), unused)
	case ir.ByteSwap:
		result = b.swapBytes(x)
	case ir.MulHighU:
		result = b.multiplyHigh(x, y)
	case ir.MulHighS:
		// A negative factor, read as unsigned, adds the other one to the upper half.
		excess := b.binary(ir.Add, b.binary(ir.And, b.withConst(ir.ShrS, x, 63), y), b.binary(ir.And, b.withConst(ir.ShrS, y, 63), x))
		result = b.binary(ir.Sub, b.multiplyHigh(x, y), excess)
	case ir.Eq, ir.Ne:
		if !isReference(inst.Shape) {
			return false
		}
		if b.values[y].typ == untypedNull && b.values[x].typ != untypedNull {
			result = b.derive(ir.I32, wasm.I32, instr{op: wasm.OpRefIsNull}, x)
		} else {
			result = b.derive(ir.I32, wasm.I32, instr{op: wasm.OpRefEq}, b.argsOf(v)...)
		}
		if inst.Op == ir.Ne {
			result = b.derive(ir.I32, wasm.I32, instr{op: wasm.OpI32Eqz}, result)
		}
	default:
		return false
	}
	b.define(v, pure, []ir.Value{result})
	return true
}

func (b *Backend) binary(op ir.Op, x, y ir.Value) ir.Value {
	t := b.f.TypeOf(x)
	return b.derive(t, numberTypes[t], instr{op: b.opFor(op, t)}, x, y)
}

func (b *Backend) withConst(op ir.Op, x ir.Value, bits uint64) ir.Value {
	return b.binary(op, x, b.number(b.f.TypeOf(x), bits))
}

// swapBytes exchanges neighbouring bytes, then pairs, and last the halves.
func (b *Backend) swapBytes(x ir.Value) ir.Value {
	half := b.f.TypeOf(x).Bits() / 2
	for width := uint64(8); width < half; width *= 2 {
		mask := ^uint64(0) / (1<<width + 1)
		up := b.withConst(ir.Shl, b.withConst(ir.And, x, mask), width)
		x = b.binary(ir.Or, up, b.withConst(ir.And, b.withConst(ir.ShrU, x, width), mask))
	}
	return b.withConst(ir.Rotl, x, half)
}

// multiplyHigh is long multiplication with digits of 32 bits.
func (b *Backend) multiplyHigh(x, y ir.Value) ir.Value {
	low := func(v ir.Value) ir.Value { return b.withConst(ir.And, v, 1<<32-1) }
	high := func(v ir.Value) ir.Value { return b.withConst(ir.ShrU, v, 32) }
	x0, x1, y0, y1 := low(x), high(x), low(y), high(y)
	inner := b.binary(ir.Add, b.binary(ir.Mul, x1, y0), high(b.binary(ir.Mul, x0, y0)))
	outer := b.binary(ir.Add, b.binary(ir.Mul, x0, y1), low(inner))
	return b.binary(ir.Add, b.binary(ir.Add, b.binary(ir.Mul, x1, y1), high(inner)), high(outer))
}
