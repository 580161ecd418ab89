package translate

import "github.com/tamarack/tamarack/internal/ssa"

// In the specification's deterministic profile, arithmetic gives no NaN but the positive
// canonical one, and each relaxed instruction gives the first of its allowed results. Both are
// expressed here in ordinary operations, so no back end has to know of the profile.

// strictOps are the relaxed operations that have a strict one of the same shape.
var strictOps = map[ssa.Op]ssa.Op{
	ssa.RelaxedTruncS: ssa.TruncSatS, ssa.RelaxedTruncSZero: ssa.TruncSatSZero,
	ssa.RelaxedTruncU: ssa.TruncSatU, ssa.RelaxedTruncUZero: ssa.TruncSatUZero,
	ssa.RelaxedMin: ssa.Min, ssa.RelaxedMax: ssa.Max,
	ssa.RelaxedSwizzle: ssa.Swizzle, ssa.RelaxedQ15mulrS: ssa.Q15mulrSatS,
}

// deterministic emits a numeric or vector operation so that it has only one possible result.
func (t *Translator) deterministic(inst ssa.Inst) ssa.Value {
	if inst.Op.Has(ssa.Relaxed) {
		return t.strict(inst)
	}
	if !inst.Shape.IsFloat() && !inst.Shape.Lane().IsFloat() {
		return t.Emit(inst)
	}
	switch inst.Op {
	case ssa.Add, ssa.Sub, ssa.Mul, ssa.Div, ssa.Min, ssa.Max, ssa.Sqrt, ssa.Ceil, ssa.Floor, ssa.Trunc, ssa.Nearest:
		return t.canonical(inst.Shape, t.emitOnRawOperands(inst))
	case ssa.DemoteF64, ssa.PromoteF32, ssa.DemoteZero, ssa.PromoteLow:
		return t.canonical(inst.Shape, t.Emit(inst))
	case ssa.Eq, ssa.Ne, ssa.Lt, ssa.Gt, ssa.Le, ssa.Ge:
		return t.emitOnRawOperands(inst)
	}
	return t.Emit(inst)
}

// strict emits the operations that replace a relaxed one.
func (t *Translator) strict(inst ssa.Inst) ssa.Value {
	on := func(op ssa.Op, shape ssa.Type, args ...ssa.Value) ssa.Value {
		step := ssa.Inst{Op: op, Type: ssa.V128, Shape: shape}
		copy(step.Args[:], args)
		return t.deterministic(step)
	}
	shape := inst.Shape
	x, y, z := inst.Args[0], inst.Args[1], inst.Args[2]
	switch inst.Op {
	case ssa.RelaxedMadd:
		return on(ssa.Add, shape, on(ssa.Mul, shape, x, y), z)
	case ssa.RelaxedNmadd:
		return on(ssa.Sub, shape, z, on(ssa.Mul, shape, x, y))
	case ssa.RelaxedLaneselect:
		return on(ssa.Bitselect, ssa.V128, x, y, z)
	case ssa.RelaxedDotS: // signed, and each sum saturates
		lowProducts := on(ssa.ExtmulLowS, shape, x, y)
		highProducts := on(ssa.ExtmulHighS, shape, x, y)
		lowSums := on(ssa.ExtaddPairwiseS, ssa.I32x4, lowProducts)
		highSums := on(ssa.ExtaddPairwiseS, ssa.I32x4, highProducts)
		return on(ssa.NarrowS, shape, lowSums, highSums)
	case ssa.RelaxedDotAddS:
		dot := on(ssa.RelaxedDotS, ssa.I16x8, x, y)
		return on(ssa.Add, shape, on(ssa.ExtaddPairwiseS, shape, dot), z)
	}
	return on(strictOps[inst.Op], shape, x, y)
}

func (t *Translator) canonicalNaN(shape ssa.Type) ssa.Value {
	const single, double = 0x7fc0_0000, 0x7ff8_0000_0000_0000
	switch shape {
	case ssa.F32:
		return t.Const(shape, single)
	case ssa.F64:
		return t.Const(shape, double)
	case ssa.F32x4:
		return t.VectorConst([2]uint64{single<<32 | single, single<<32 | single})
	}
	return t.VectorConst([2]uint64{double, double})
}

// canonical returns x with the canonical NaN in place of any other.
func (t *Translator) canonical(shape ssa.Type, x ssa.Value) ssa.Value {
	if !shape.IsVector() {
		isNaN := t.Binary(ssa.Ne, x, x)
		return t.Select(isNaN, t.canonicalNaN(shape), x)
	}
	isNaN := t.Emit(ssa.Inst{Op: ssa.Ne, Type: ssa.V128, Shape: shape, Args: [3]ssa.Value{x, x}})
	nan := t.canonicalNaN(shape)
	return t.Emit(ssa.Inst{Op: ssa.Bitselect, Type: ssa.V128, Shape: ssa.V128, Args: [3]ssa.Value{nan, x, isNaN}})
}

// emitOnRawOperands emits an operation that treats all NaNs alike. It uses its operands as they
// were before canonical, so that in a chain of arithmetic only the last result pays for that.
func (t *Translator) emitOnRawOperands(inst ssa.Inst) ssa.Value {
	for i, arg := range inst.Args[:inst.Op.Info().Arity] {
		inst.Args[i] = t.beforeCanonical(inst.Shape, arg)
	}
	return t.Emit(inst)
}

// beforeCanonical returns x if v is canonical(shape, x), and otherwise v.
func (t *Translator) beforeCanonical(shape ssa.Type, v ssa.Value) ssa.Value {
	var isNaN, nan, x ssa.Value
	switch choice := t.Inst(v); choice.Op {
	case ssa.Select:
		isNaN, nan, x = choice.Args[0], choice.Args[1], choice.Args[2]
	case ssa.Bitselect:
		nan, x, isNaN = choice.Args[0], choice.Args[1], choice.Args[2]
	default:
		return v
	}
	test := t.Inst(isNaN)
	testsForNaN := test.Op == ssa.Ne && test.Shape == shape && test.Args == [3]ssa.Value{x, x}
	if testsForNaN && nan == t.canonicalNaN(shape) {
		return x
	}
	return v
}
