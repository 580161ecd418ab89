package codegen_test

import (
	"runtime"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

// Where the specification leaves a choice, package numeric makes that of x86. arm64
// has other NaNs, and the strict results for most relaxed operations.

func hasOwnNaNs(op ssa.Op) bool {
	switch op {
	case ssa.Sub, ssa.Div, ssa.Sqrt, ssa.RelaxedMin, ssa.RelaxedMax, ssa.RelaxedMadd, ssa.RelaxedNmadd:
		return runtime.GOARCH == "arm64"
	}
	return false
}

var strict = map[ssa.Op]ssa.Op{
	ssa.RelaxedTruncS: ssa.TruncSatS, ssa.RelaxedTruncSZero: ssa.TruncSatSZero,
	ssa.RelaxedTruncU: ssa.TruncSatU, ssa.RelaxedTruncUZero: ssa.TruncSatUZero,
	ssa.RelaxedSwizzle: ssa.Swizzle, ssa.RelaxedMin: ssa.Min, ssa.RelaxedMax: ssa.Max, ssa.RelaxedQ15mulrS: ssa.Q15mulrSatS,
}

// evalHere is numeric.Eval with the choices of the host's back end.
func evalHere(op ssa.Op, shape ssa.Type, lane uint64, x, y, z vector) (vector, trap.Code) {
	eval := func(op ssa.Op, shape ssa.Type, x, y vector) vector {
		result, _ := evalHere(op, shape, 0, x, y, vector{})
		return result
	}
	switch {
	case runtime.GOARCH != "arm64":
	case strict[op] != ssa.Invalid:
		op = strict[op]
	case op == ssa.RelaxedLaneselect:
		op, shape = ssa.Bitselect, ssa.V128
	case op == ssa.RelaxedDotS:
		sums := func(half ssa.Op) vector { return eval(ssa.ExtaddPairwiseS, ssa.I32x4, eval(half, ssa.I16x8, x, y), y) }
		op, x, y = ssa.NarrowS, sums(ssa.ExtmulLowS), sums(ssa.ExtmulHighS)
	case op == ssa.RelaxedDotAddS:
		op, x, y = ssa.Add, eval(ssa.ExtaddPairwiseS, shape, eval(ssa.RelaxedDotS, ssa.I16x8, x, y), y), z
	}
	return numeric.Eval(op, shape, lane, x, y, z)
}
