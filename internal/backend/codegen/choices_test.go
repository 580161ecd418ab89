package codegen_test

import (
	"runtime"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/numeric"
	"github.com/tamarack/tamarack/internal/trap"
)

// Where the specification leaves a choice, package numeric makes that of x86. arm64
// has other NaNs, and the strict results for most relaxed operations.

func hasOwnNaNs(op ir.Op) bool {
	switch op {
	case ir.Sub, ir.Div, ir.Sqrt, ir.RelaxedMin, ir.RelaxedMax, ir.RelaxedMadd, ir.RelaxedNmadd:
		return runtime.GOARCH == "arm64"
	}
	return false
}

var strict = map[ir.Op]ir.Op{
	ir.RelaxedTruncS: ir.TruncSatS, ir.RelaxedTruncSZero: ir.TruncSatSZero,
	ir.RelaxedTruncU: ir.TruncSatU, ir.RelaxedTruncUZero: ir.TruncSatUZero,
	ir.RelaxedSwizzle: ir.Swizzle, ir.RelaxedMin: ir.Min, ir.RelaxedMax: ir.Max, ir.RelaxedQ15mulrS: ir.Q15mulrSatS,
}

// evalHere is numeric.Eval with the choices of the host's back end.
func evalHere(op ir.Op, shape ir.Type, lane uint64, x, y, z vector) (vector, trap.Code) {
	eval := func(op ir.Op, shape ir.Type, x, y vector) vector {
		result, _ := evalHere(op, shape, 0, x, y, vector{})
		return result
	}
	switch {
	case runtime.GOARCH != "arm64":
	case strict[op] != ir.Invalid:
		op = strict[op]
	case op == ir.RelaxedLaneselect:
		op, shape = ir.Bitselect, ir.V128
	case op == ir.RelaxedDotS:
		sums := func(half ir.Op) vector { return eval(ir.ExtaddPairwiseS, ir.I32x4, eval(half, ir.I16x8, x, y), y) }
		op, x, y = ir.NarrowS, sums(ir.ExtmulLowS), sums(ir.ExtmulHighS)
	case op == ir.RelaxedDotAddS:
		op, x, y = ir.Add, eval(ir.ExtaddPairwiseS, shape, eval(ir.RelaxedDotS, ir.I16x8, x, y), y), z
	}
	return numeric.Eval(op, shape, lane, x, y, z)
}
