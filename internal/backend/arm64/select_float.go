package arm64

import (
	a64 "github.com/tamarack/tamarack/internal/asm/arm64"
	"github.com/tamarack/tamarack/internal/backend/codegen"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/trap"
)

// A scalar float is the lowest lane of a vector register, and the other lanes hold anything.

// floatOps holds the operations that are one instruction, for a scalar and for lanes.
var floatOps = [ir.NumOps]struct{ scalar, lanes a64.Op }{
	ir.Add: {a64.Fadd, a64.Vfadd}, ir.Sub: {a64.Fsub, a64.Vfsub},
	ir.Mul: {a64.Fmul, a64.Vfmul}, ir.Div: {a64.Fdiv, a64.Vfdiv},
	ir.Min: {a64.Fmin, a64.Vfmin}, ir.Max: {a64.Fmax, a64.Vfmax},
	ir.Abs: {a64.Fabs, a64.Vfabs}, ir.Neg: {a64.Fneg, a64.Vfneg}, ir.Sqrt: {a64.Fsqrt, a64.Vfsqrt},
	ir.Ceil: {a64.Frintp, a64.Vfrintp}, ir.Floor: {a64.Frintm, a64.Vfrintm},
	ir.Trunc: {a64.Frintz, a64.Vfrintz}, ir.Nearest: {a64.Frintn, a64.Vfrintn},

	ir.DemoteF64: {scalar: a64.Demote}, ir.PromoteF32: {scalar: a64.Promote},
	ir.DemoteZero: {lanes: a64.Vfcvtn}, ir.PromoteLow: {lanes: a64.Vfcvtl},
	ir.ConvertS: {lanes: a64.Vscvtf}, ir.ConvertU: {lanes: a64.Vucvtf},
	ir.RelaxedMin: {lanes: a64.Vfmin}, ir.RelaxedMax: {lanes: a64.Vfmax},
	ir.Eq: {lanes: a64.Vfcmeq}, ir.Gt: {lanes: a64.Vfcmgt}, ir.Ge: {lanes: a64.Vfcmge},
}

// conversions holds those between floats and integers. Towards integers they saturate.
var conversions = [ir.Reinterpret]a64.Op{
	ir.TruncF32S: a64.Fcvtzs, ir.TruncF64S: a64.Fcvtzs, ir.TruncSatF32S: a64.Fcvtzs, ir.TruncSatF64S: a64.Fcvtzs,
	ir.TruncF32U: a64.Fcvtzu, ir.TruncF64U: a64.Fcvtzu, ir.TruncSatF32U: a64.Fcvtzu, ir.TruncSatF64U: a64.Fcvtzu,
	ir.ConvertI32S: a64.Scvtf, ir.ConvertI64S: a64.Scvtf, ir.ConvertI32U: a64.Ucvtf, ir.ConvertI64U: a64.Ucvtf,
}

// float selects a scalar operation that has a float operand or result.
func (s *selector) float(v ir.Value, inst *ir.Inst) {
	op, x, y, size := inst.Op, inst.Args[0], inst.Args[1], inst.Type.Size()
	switch from := s.f.TypeOf(x); {
	case floatOps[op].scalar != 0:
		s.put(floatOps[op].scalar, size, v, x, y, 0)
	case op == ir.Copysign:
		s.define(v, s.update(x, a64.Vbit, 1, y, s.f.Const(from, 1<<(from.Bits()-1)), 0))
	case op == ir.Reinterpret && from.IsFloat():
		s.put(a64.FmovToGeneral, size, v, x, ir.None, 0)
	case op == ir.Reinterpret:
		s.put(a64.FmovToVector, size, v, s.Narrowed(x, size), ir.None, 0)
	case !from.IsFloat():
		s.put(conversions[op], from.Size(), v, s.Narrowed(x, from.Size()), ir.None, a64.Precision(size))
	default:
		if op.Has(ir.Traps) {
			s.checkTruncation(inst.Type, x, conversions[op] == a64.Fcvtzs)
		}
		s.put(conversions[op], size, v, x, ir.None, a64.Precision(from.Size()))
	}
}

func (s *selector) checkTruncation(to ir.Type, x ir.Value, signed bool) {
	from, tooSmall := s.f.TypeOf(x), a64.LS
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
