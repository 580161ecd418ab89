package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// floatOps holds the operations that are one instruction, for a scalar and for lanes. Fmin and Fmax
// treat NaNs and zeros as WebAssembly does.
var floatOps = [ssa.NumOps]struct{ scalar, lanes a64.Op }{
	ssa.Add: {a64.Fadd, a64.Vfadd}, ssa.Sub: {a64.Fsub, a64.Vfsub},
	ssa.Mul: {a64.Fmul, a64.Vfmul}, ssa.Div: {a64.Fdiv, a64.Vfdiv},
	ssa.Min: {a64.Fmin, a64.Vfmin}, ssa.Max: {a64.Fmax, a64.Vfmax},
	ssa.Abs: {a64.Fabs, a64.Vfabs}, ssa.Neg: {a64.Fneg, a64.Vfneg}, ssa.Sqrt: {a64.Fsqrt, a64.Vfsqrt},
	ssa.Ceil: {a64.Frintp, a64.Vfrintp}, ssa.Floor: {a64.Frintm, a64.Vfrintm},
	ssa.Trunc: {a64.Frintz, a64.Vfrintz}, ssa.Nearest: {a64.Frintn, a64.Vfrintn},

	ssa.DemoteF64: {scalar: a64.Demote}, ssa.PromoteF32: {scalar: a64.Promote},
	ssa.DemoteZero: {lanes: a64.Vfcvtn}, ssa.PromoteLow: {lanes: a64.Vfcvtl},
	ssa.ConvertS: {lanes: a64.Vscvtf}, ssa.ConvertU: {lanes: a64.Vucvtf},
	ssa.RelaxedMin: {lanes: a64.Vfmin}, ssa.RelaxedMax: {lanes: a64.Vfmax},
	ssa.Eq: {lanes: a64.Vfcmeq}, ssa.Gt: {lanes: a64.Vfcmgt}, ssa.Ge: {lanes: a64.Vfcmge},
}

// conversions holds those between floats and integers. Towards integers they saturate.
var conversions = [ssa.NumOps]a64.Op{
	ssa.TruncF32S: a64.Fcvtzs, ssa.TruncF64S: a64.Fcvtzs, ssa.TruncSatF32S: a64.Fcvtzs, ssa.TruncSatF64S: a64.Fcvtzs,
	ssa.TruncF32U: a64.Fcvtzu, ssa.TruncF64U: a64.Fcvtzu, ssa.TruncSatF32U: a64.Fcvtzu, ssa.TruncSatF64U: a64.Fcvtzu,
	ssa.ConvertI32S: a64.Scvtf, ssa.ConvertI64S: a64.Scvtf, ssa.ConvertI32U: a64.Ucvtf, ssa.ConvertI64U: a64.Ucvtf,
}

// float selects a scalar operation that has a float operand or result.
func (s *selector) float(v ssa.Value, inst *ssa.Inst) {
	op := inst.Op
	x, y := inst.Args[0], inst.Args[1]
	size := inst.Type.Size()
	switch from := s.f.TypeOf(x); {
	case floatOps[op].scalar != 0:
		s.put(floatOps[op].scalar, size, v, x, y, 0)
	case op == ssa.Copysign: // Vbit copies into x the bits of y that a mask has
		signBit := s.f.Const(from, 1<<(from.Bits()-1))
		s.define(v, s.update(x, a64.Vbit, 1, y, signBit, 0))
	case op == ssa.Reinterpret && from.IsFloat():
		s.put(a64.FmovToGeneral, size, v, x, ssa.None, 0)
	case op == ssa.Reinterpret:
		s.put(a64.FmovToVector, size, v, s.Narrowed(x, size), ssa.None, 0)
	case !from.IsFloat():
		s.put(conversions[op], from.Size(), v, s.Narrowed(x, from.Size()), ssa.None, a64.Precision(size))
	default:
		if op.Has(ssa.Traps) {
			s.checkTruncation(inst.Type, x, conversions[op] == a64.Fcvtzs)
		}
		s.put(conversions[op], size, v, x, ssa.None, a64.Precision(from.Size()))
	}
}

// checkTruncation traps unless x truncates to an integer of type to, since the instruction itself
// would saturate. It compares x with both ends of the range. The first comparison also finds a NaN,
// which sets the overflow flag.
func (s *selector) checkTruncation(to ssa.Type, x ssa.Value, signed bool) {
	from := s.f.TypeOf(x)
	tooSmall := a64.LS
	least, closed, limit := codegen.TruncationRange(to, from, signed)
	if closed {
		tooSmall = a64.MI
	}
	s.compareFloats(from.Size(), x, s.FloatConst(from, least))
	s.trapIf(onFlags(a64.VS), trap.InvalidConversion)
	s.trapIf(onFlags(tooSmall), trap.IntegerOverflow)
	s.compareFloats(from.Size(), x, s.FloatConst(from, limit))
	s.trapIf(onFlags(a64.GE), trap.IntegerOverflow)
}
