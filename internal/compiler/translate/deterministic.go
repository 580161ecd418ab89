package translate

import "github.com/tamarack/tamarack/internal/ssa"

// The specification's deterministic profile: arithmetic gives only the positive
// canonical NaN, and each relaxed instruction gives the first of the results that
// it may. Both are spelled in strict operations, so no back end knows of them.

// strictOps are the relaxed operations that have a strict one of the same shape.
var strictOps = map[ssa.Op]ssa.Op{
	ssa.RelaxedTruncS: ssa.TruncSatS, ssa.RelaxedTruncSZero: ssa.TruncSatSZero,
	ssa.RelaxedTruncU: ssa.TruncSatU, ssa.RelaxedTruncUZero: ssa.TruncSatUZero,
	ssa.RelaxedMin: ssa.Min, ssa.RelaxedMax: ssa.Max,
	ssa.RelaxedSwizzle: ssa.Swizzle, ssa.RelaxedQ15mulrS: ssa.Q15mulrSatS,
}

// deterministic appends a regular operation.
func (t *Translator) deterministic(inst ssa.Inst) ssa.Value {
	if inst.Op.Has(ssa.Relaxed) {
		return t.strict(inst)
	}
	if !inst.Shape.IsFloat() && !inst.Shape.Lane().IsFloat() {
		return t.Emit(inst)
	}
	switch inst.Op {
	case ssa.Add, ssa.Sub, ssa.Mul, ssa.Div, ssa.Min, ssa.Max, ssa.Sqrt, ssa.Ceil, ssa.Floor, ssa.Trunc, ssa.Nearest:
		return t.canonical(inst.Shape, t.onAnyNaN(inst))
	case ssa.DemoteF64, ssa.PromoteF32, ssa.DemoteZero, ssa.PromoteLow:
		return t.canonical(inst.Shape, t.Emit(inst))
	case ssa.Eq, ssa.Ne, ssa.Lt, ssa.Gt, ssa.Le, ssa.Ge:
		return t.onAnyNaN(inst)
	}
	return t.Emit(inst)
}

func (t *Translator) strict(inst ssa.Inst) ssa.Value {
	on := func(op ssa.Op, shape ssa.Type, args ...ssa.Value) ssa.Value {
		step := ssa.Inst{Op: op, Type: ssa.V128, Shape: shape}
		copy(step.Args[:], args)
		return t.deterministic(step)
	}
	shape, x, y, z := inst.Shape, inst.Args[0], inst.Args[1], inst.Args[2]
	switch inst.Op {
	case ssa.RelaxedMadd:
		return on(ssa.Add, shape, on(ssa.Mul, shape, x, y), z)
	case ssa.RelaxedNmadd:
		return on(ssa.Sub, shape, z, on(ssa.Mul, shape, x, y))
	case ssa.RelaxedLaneselect:
		return on(ssa.Bitselect, ssa.V128, x, y, z)
	case ssa.RelaxedDotS: // signed, and each sum saturates
		low, high := on(ssa.ExtmulLowS, shape, x, y), on(ssa.ExtmulHighS, shape, x, y)
		return on(ssa.NarrowS, shape, on(ssa.ExtaddPairwiseS, ssa.I32x4, low), on(ssa.ExtaddPairwiseS, ssa.I32x4, high))
	case ssa.RelaxedDotAddS:
		return on(ssa.Add, shape, on(ssa.ExtaddPairwiseS, shape, on(ssa.RelaxedDotS, ssa.I16x8, x, y)), z)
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
		return t.Select(t.Binary(ssa.Ne, x, x), t.canonicalNaN(shape), x)
	}
	isNaN := t.Emit(ssa.Inst{Op: ssa.Ne, Type: ssa.V128, Shape: shape, Args: [3]ssa.Value{x, x}})
	return t.Emit(ssa.Inst{Op: ssa.Bitselect, Type: ssa.V128, Shape: ssa.V128, Args: [3]ssa.Value{t.canonicalNaN(shape), x, isNaN}})
}

// onAnyNaN appends an operation to which all NaNs are the same. It takes its
// operands from before canonical, so that only the end of a chain pays for that.
func (t *Translator) onAnyNaN(inst ssa.Inst) ssa.Value {
	for i, arg := range inst.Args[:inst.Op.Info().Arity] {
		var isNaN, nan, x ssa.Value
		switch choice := t.Inst(arg); choice.Op {
		case ssa.Select:
			isNaN, nan, x = choice.Args[0], choice.Args[1], choice.Args[2]
		case ssa.Bitselect:
			nan, x, isNaN = choice.Args[0], choice.Args[1], choice.Args[2]
		default:
			continue
		}
		test := *t.Inst(isNaN)
		if test.Op == ssa.Ne && test.Shape == inst.Shape && test.Args == [3]ssa.Value{x, x} && nan == t.canonicalNaN(inst.Shape) {
			inst.Args[i] = x
		}
	}
	return t.Emit(inst)
}
