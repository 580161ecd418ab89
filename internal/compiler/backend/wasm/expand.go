package wasm

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// expand selects several instructions for an operation that the module's features
// have no instruction for, and reports whether v is such.
func (b *Backend) expand(v ssa.Value, inst ssa.Inst) bool {
	x, y := inst.Args[0], inst.Args[1]
	var result ssa.Value
	switch inst.Op {
	case ssa.Extend8S, ssa.Extend16S, ssa.Extend32S:
		if b.module.Features&SignExtension != 0 {
			return false
		}
		if inst.Op == ssa.Extend32S {
			b.define(v, pure, []ssa.Value{x}, instr{op: b.opFor(ssa.WrapI64, ssa.I32)}, instr{op: b.opFor(ssa.ExtendI32S, ssa.I64)})
			return true
		}
		unused := inst.Type.Bits() - 8
		if inst.Op == ssa.Extend16S {
			unused = inst.Type.Bits() - 16
		}
		result = b.withConst(ssa.ShrS, b.withConst(ssa.Shl, x, unused), unused)
	case ssa.ByteSwap:
		result = b.swapBytes(x)
	case ssa.MulHighU:
		result = b.multiplyHigh(x, y)
	case ssa.MulHighS:
		// A negative factor, read as unsigned, adds the other one to the upper half.
		excess := b.binary(ssa.Add, b.binary(ssa.And, b.withConst(ssa.ShrS, x, 63), y), b.binary(ssa.And, b.withConst(ssa.ShrS, y, 63), x))
		result = b.binary(ssa.Sub, b.multiplyHigh(x, y), excess)
	case ssa.Eq, ssa.Ne:
		if !isReference(inst.Shape) {
			return false
		}
		if b.values[y].typ == untypedNull && b.values[x].typ != untypedNull {
			result = b.derive(ssa.I32, wasm.I32, instr{op: wasm.OpRefIsNull}, x)
		} else {
			result = b.derive(ssa.I32, wasm.I32, instr{op: wasm.OpRefEq}, b.argsOf(v)...)
		}
		if inst.Op == ssa.Ne {
			result = b.derive(ssa.I32, wasm.I32, instr{op: wasm.OpI32Eqz}, result)
		}
	default:
		return false
	}
	b.define(v, pure, []ssa.Value{result})
	return true
}

func (b *Backend) binary(op ssa.Op, x, y ssa.Value) ssa.Value {
	t := b.f.TypeOf(x)
	return b.derive(t, numberTypes[t], instr{op: b.opFor(op, t)}, x, y)
}

func (b *Backend) withConst(op ssa.Op, x ssa.Value, bits uint64) ssa.Value {
	return b.binary(op, x, b.number(b.f.TypeOf(x), bits))
}

// swapBytes exchanges neighbouring bytes, then pairs, and last the halves.
func (b *Backend) swapBytes(x ssa.Value) ssa.Value {
	half := b.f.TypeOf(x).Bits() / 2
	for width := uint64(8); width < half; width *= 2 {
		mask := ^uint64(0) / (1<<width + 1)
		up := b.withConst(ssa.Shl, b.withConst(ssa.And, x, mask), width)
		x = b.binary(ssa.Or, up, b.withConst(ssa.And, b.withConst(ssa.ShrU, x, width), mask))
	}
	return b.withConst(ssa.Rotl, x, half)
}

// multiplyHigh is long multiplication with digits of 32 bits.
func (b *Backend) multiplyHigh(x, y ssa.Value) ssa.Value {
	low := func(v ssa.Value) ssa.Value { return b.withConst(ssa.And, v, 1<<32-1) }
	high := func(v ssa.Value) ssa.Value { return b.withConst(ssa.ShrU, v, 32) }
	x0, x1, y0, y1 := low(x), high(x), low(y), high(y)
	inner := b.binary(ssa.Add, b.binary(ssa.Mul, x1, y0), high(b.binary(ssa.Mul, x0, y0)))
	outer := b.binary(ssa.Add, b.binary(ssa.Mul, x0, y1), low(inner))
	return b.binary(ssa.Add, b.binary(ssa.Add, b.binary(ssa.Mul, x1, y1), high(inner)), high(outer))
}
