package vectorize

import (
	"math"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A conversion is how wasm converts lanes. One between 32 and 64 bits has the narrow numbers side by
// side at the start of a vector.
type conversion struct {
	op       ssa.Op
	from, to ssa.Type
}

var conversions = map[conversion]ssa.Op{
	{ssa.ConvertI32S, ssa.I32, ssa.F32}:  ssa.ConvertS,
	{ssa.ConvertI32U, ssa.I32, ssa.F32}:  ssa.ConvertU,
	{ssa.TruncSatF32S, ssa.F32, ssa.I32}: ssa.TruncSatS,
	{ssa.TruncSatF32U, ssa.F32, ssa.I32}: ssa.TruncSatU,
	{ssa.ConvertI32S, ssa.I32, ssa.F64}:  ssa.ConvertLowS,
	{ssa.ConvertI32U, ssa.I32, ssa.F64}:  ssa.ConvertLowU,
	{ssa.PromoteF32, ssa.F32, ssa.F64}:   ssa.PromoteLow,
	{ssa.DemoteF64, ssa.F64, ssa.F32}:    ssa.DemoteZero,
	{ssa.TruncSatF64S, ssa.F64, ssa.I32}: ssa.TruncSatSZero,
	{ssa.TruncSatF64U, ssa.F64, ssa.I32}: ssa.TruncSatUZero,
}

func (z *Vectorizer) conversionOf(n *node) ssa.Op {
	op := n.op
	if op == ssa.ConvertI32U && z.facts[n.args[0]].low >= 0 {
		op = ssa.ConvertI32S // which is cheaper
	}
	return conversions[conversion{op, z.nodes[n.args[0]].typ, n.typ}]
}

func (z *Vectorizer) canConvert(n *node) bool { return z.conversionOf(n) != ssa.Invalid }

func (z *Vectorizer) convert(self id, n *node) ssa.Value {
	x := z.vector(n.args[0])
	demand := uint64(z.demands[self])
	switch kept := extendedBits[n.op]; {
	case n.op == ssa.ExtendI32U && demand > 32:
		return z.lowerHalves(x)
	case kept == 32 && demand > kept:
		return z.signedLowerHalves(x)
	case kept != 0 && demand > kept:
		shape := z.shapeOf(n.typ)
		unused := shape.Lane().Bits() - kept
		return z.shift(ssa.ShrS, shape, z.shift(ssa.Shl, shape, x, unused), unused)
	case kept != 0, n.op == ssa.ExtendI32U, n.op == ssa.WrapI64, n.op == ssa.Reinterpret:
		return x
	}
	op, shape := z.conversionOf(n), z.shapeOf(n.typ)
	switch op {
	case ssa.ConvertLowS, ssa.PromoteLow:
		return z.Emit(ssa.Inst{Op: op, Type: z.width, Shape: shape, Args: [3]ssa.Value{z.truncate(x, 4)}})
	case ssa.DemoteZero, ssa.TruncSatSZero:
		half := ssa.VectorOf(z.width.Size() / 2)
		return z.widen(z.Emit(ssa.Inst{Op: op, Type: half, Shape: shape, Args: [3]ssa.Value{x}}), 4, false)
	case ssa.ConvertLowU:
		return z.apply(ssa.Sub, ssa.F64x2, z.apply(ssa.Or, shape, z.lowerHalves(x), z.float64s(1<<52)), z.float64s(1<<52))
	case ssa.TruncSatUZero:
		positive := z.apply(ssa.Pmax, ssa.F64x2, z.float64s(0), x) // and zero for a NaN
		clamped := z.apply(ssa.Pmin, ssa.F64x2, positive, z.float64s(math.MaxUint32))
		return z.apply(ssa.Add, ssa.F64x2, z.apply(ssa.Trunc, ssa.F64x2, clamped), z.float64s(1<<52))
	}
	return z.apply(op, shape, x)
}

// float64s returns x in each lane. The double 2^52 + n has the integer n in its lower half.
func (z *Vectorizer) float64s(x float64) ssa.Value { return z.repeated(ssa.I64x2, math.Float64bits(x)) }

// lowerHalves extends the lower half of each lane of 64 bits with zeros.
func (z *Vectorizer) lowerHalves(x ssa.Value) ssa.Value {
	if inst := z.Inst(x); inst.Op == ssa.WidenU && inst.Shape == ssa.I64x2 {
		return x
	}
	return z.apply(ssa.And, ssa.V128, x, z.repeated(ssa.I64x2, math.MaxUint32))
}

// signedLowerHalves extends their signs.
func (z *Vectorizer) signedLowerHalves(x ssa.Value) ssa.Value {
	if inst := *z.Inst(x); inst.Shape == ssa.I64x2 && inst.Imm == 4 && (inst.Op == ssa.WidenU || inst.Op == ssa.WidenS) {
		return z.widen(inst.Args[0], 4, true)
	}
	sign := z.repeated(ssa.I64x2, 1<<31)
	return z.apply(ssa.Sub, ssa.I64x2, z.apply(ssa.Xor, ssa.V128, z.lowerHalves(x), sign), sign)
}
