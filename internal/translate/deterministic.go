package translate

import "github.com/tamarack/tamarack/internal/ir"

// The specification's deterministic profile: arithmetic gives only the positive
// canonical NaN, and each relaxed instruction gives the first of the results that
// it may. Both are spelled in strict operations, so no back end knows of them.

// strictOps are the relaxed operations that have a strict one of the same shape.
var strictOps = map[ir.Op]ir.Op{
	ir.RelaxedTruncS: ir.TruncSatS, ir.RelaxedTruncSZero: ir.TruncSatSZero,
	ir.RelaxedTruncU: ir.TruncSatU, ir.RelaxedTruncUZero: ir.TruncSatUZero,
	ir.RelaxedMin: ir.Min, ir.RelaxedMax: ir.Max,
	ir.RelaxedSwizzle: ir.Swizzle, ir.RelaxedQ15mulrS: ir.Q15mulrSatS,
}

// deterministic appends a regular operation.
func (t *Translator) deterministic(inst ir.Inst) ir.Value {
	if inst.Op.Has(ir.Relaxed) {
		return t.strict(inst)
	}
	if !inst.Shape.IsFloat() && !inst.Shape.Lane().IsFloat() {
		return t.Emit(inst)
	}
	switch inst.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Min, ir.Max, ir.Sqrt, ir.Ceil, ir.Floor, ir.Trunc, ir.Nearest:
		return t.canonical(inst.Shape, t.onAnyNaN(inst))
	case ir.DemoteF64, ir.PromoteF32, ir.DemoteZero, ir.PromoteLow:
		return t.canonical(inst.Shape, t.Emit(inst))
	case ir.Eq, ir.Ne, ir.Lt, ir.Gt, ir.Le, ir.Ge:
		return t.onAnyNaN(inst)
	}
	return t.Emit(inst)
}

func (t *Translator) strict(inst ir.Inst) ir.Value {
	on := func(op ir.Op, shape ir.Type, args ...ir.Value) ir.Value {
		step := ir.Inst{Op: op, Type: ir.V128, Shape: shape}
		copy(step.Args[:], args)
		return t.deterministic(step)
	}
	shape, x, y, z := inst.Shape, inst.Args[0], inst.Args[1], inst.Args[2]
	switch inst.Op {
	case ir.RelaxedMadd:
		return on(ir.Add, shape, on(ir.Mul, shape, x, y), z)
	case ir.RelaxedNmadd:
		return on(ir.Sub, shape, z, on(ir.Mul, shape, x, y))
	case ir.RelaxedLaneselect:
		return on(ir.Bitselect, ir.V128, x, y, z)
	case ir.RelaxedDotS: // signed, and each sum saturates
		low, high := on(ir.ExtmulLowS, shape, x, y), on(ir.ExtmulHighS, shape, x, y)
		return on(ir.NarrowS, shape, on(ir.ExtaddPairwiseS, ir.I32x4, low), on(ir.ExtaddPairwiseS, ir.I32x4, high))
	case ir.RelaxedDotAddS:
		return on(ir.Add, shape, on(ir.ExtaddPairwiseS, shape, on(ir.RelaxedDotS, ir.I16x8, x, y)), z)
	}
	return on(strictOps[inst.Op], shape, x, y)
}

func (t *Translator) canonicalNaN(shape ir.Type) ir.Value {
	const single, double = 0x7fc0_0000, 0x7ff8_0000_0000_0000
	switch shape {
	case ir.F32:
		return t.Const(shape, single)
	case ir.F64:
		return t.Const(shape, double)
	case ir.F32x4:
		return t.VectorConst([2]uint64{single<<32 | single, single<<32 | single})
	}
	return t.VectorConst([2]uint64{double, double})
}

// canonical returns x with the canonical NaN in place of any other.
func (t *Translator) canonical(shape ir.Type, x ir.Value) ir.Value {
	if !shape.IsVector() {
		return t.Select(t.Binary(ir.Ne, x, x), t.canonicalNaN(shape), x)
	}
	isNaN := t.Emit(ir.Inst{Op: ir.Ne, Type: ir.V128, Shape: shape, Args: [3]ir.Value{x, x}})
	return t.Emit(ir.Inst{Op: ir.Bitselect, Type: ir.V128, Shape: ir.V128, Args: [3]ir.Value{t.canonicalNaN(shape), x, isNaN}})
}

// onAnyNaN appends an operation to which all NaNs are the same. It takes its
// operands from before canonical, so that only the end of a chain pays for that.
func (t *Translator) onAnyNaN(inst ir.Inst) ir.Value {
	for i, arg := range inst.Args[:inst.Op.Info().Arity] {
		var isNaN, nan, x ir.Value
		switch choice := t.Inst(arg); choice.Op {
		case ir.Select:
			isNaN, nan, x = choice.Args[0], choice.Args[1], choice.Args[2]
		case ir.Bitselect:
			nan, x, isNaN = choice.Args[0], choice.Args[1], choice.Args[2]
		default:
			continue
		}
		test := *t.Inst(isNaN)
		if test.Op == ir.Ne && test.Shape == inst.Shape && test.Args == [3]ir.Value{x, x} && nan == t.canonicalNaN(inst.Shape) {
			inst.Args[i] = x
		}
	}
	return t.Emit(inst)
}
