package opt

import (
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/ssa"
)

// foldInteger holds the rules for binary operations on I32 and I64.
func (o *Optimizer) foldInteger(inst ssa.Inst) ssa.Value {
	x, y := inst.Args[0], inst.Args[1]
	if c, ok := o.Scalar(y); ok {
		return o.foldWithConst(inst.Op, x, c)
	}
	switch inst.Op {
	case ssa.Sub, ssa.Xor:
		if x == y {
			return o.Zero(inst.Type)
		}
	case ssa.And, ssa.Or:
		if x == y {
			return x
		}
		if inst.Op == ssa.Or && o.switches&Expand != 0 {
			if product := o.foldMulLow(inst); product != ssa.None {
				return product
			}
			return o.foldByteSwap(inst)
		}
	case ssa.Add:
		if inst.Type == ssa.I64 && o.switches&Expand != 0 {
			return o.foldMulHigh(inst)
		}
	case ssa.Shl, ssa.ShrS, ssa.ShrU, ssa.Rotl, ssa.Rotr:
		if count, mask, ok := o.withConst(y, ssa.And); ok && ^mask&(inst.Type.Bits()-1) == 0 {
			return o.binary(inst.Op, x, count)
		}
	}
	return ssa.None
}

func (o *Optimizer) foldWithConst(op ssa.Op, x ssa.Value, c uint64) ssa.Value {
	t := o.TypeOf(x)
	inner, innerConst, nested := o.withConst(x, op)
	switch op {
	case ssa.Add:
		switch {
		case c == 0:
			return x
		case nested && o.Insts[x].Hint() != ssa.RunningTotal:
			return o.binaryConst(op, inner, innerConst+c)
		}
	case ssa.Sub:
		if c == 0 || o.switches&Expand != 0 {
			return o.binaryConst(ssa.Add, x, -c)
		}
	case ssa.Mul:
		switch {
		case c == 0:
			return o.Zero(t)
		case c&(c-1) == 0:
			return o.binaryConst(ssa.Shl, x, uint64(bits.TrailingZeros64(c)))
		}
	case ssa.And:
		switch possible := o.PossibleBits(x); {
		case possible&c == 0:
			return o.Zero(t)
		case possible&^c == 0:
			return x
		case nested:
			return o.binaryConst(op, inner, innerConst&c)
		case c == math.MaxUint32 && o.switches&Expand != 0:
			return o.unary(ssa.ExtendI32U, t, o.unary(ssa.WrapI64, ssa.I32, x))
		}
	case ssa.Or, ssa.Xor:
		switch {
		case c == 0:
			return x
		case op == ssa.Xor && c == 1 && t == ssa.I32 && o.Insts[x].Op.IsComparison():
			return o.binaryConst(ssa.Eq, x, 0)
		}
	case ssa.Shl, ssa.ShrS, ssa.ShrU, ssa.Rotl, ssa.Rotr:
		return o.foldShift(op, x, c%t.Bits())
	case ssa.DivS, ssa.DivU, ssa.RemS, ssa.RemU:
		return o.foldDivision(op, x, c)
	}
	return ssa.None
}

func (o *Optimizer) foldShift(op ssa.Op, x ssa.Value, count uint64) ssa.Value {
	if count == 0 {
		return x
	}
	t := o.TypeOf(x)
	if inner, first, ok := o.withConst(x, op); ok && first%t.Bits()+count < t.Bits() {
		return o.binaryConst(op, inner, first%t.Bits()+count)
	}
	// Producers without the sign-extension instructions shift up and back.
	if inner, up, ok := o.withConst(x, ssa.Shl); ok && op == ssa.ShrS && up == count {
		switch t.Bits() - count {
		case 8:
			return o.unary(ssa.Extend8S, t, inner)
		case 16:
			return o.unary(ssa.Extend16S, t, inner)
		case 32:
			return o.unary(ssa.Extend32S, t, inner)
		}
	}
	return ssa.None
}

func (o *Optimizer) foldConversion(inst ssa.Inst) ssa.Value {
	x := inst.Args[0]
	source := *o.Inst(x)
	switch inst.Op {
	case ssa.WrapI64:
		return o.narrow(x)
	case ssa.ExtendI32S:
		if o.UpperBound(x) <= math.MaxInt32 {
			return o.unary(ssa.ExtendI32U, ssa.I64, x)
		}
		if source.Op == ssa.WrapI64 {
			return o.unary(ssa.Extend32S, ssa.I64, source.Args[0])
		}
	case ssa.ExtendI32U:
		if source.Op == ssa.WrapI64 && o.UpperBound(source.Args[0]) <= math.MaxUint32 {
			return source.Args[0]
		}
	case ssa.Reinterpret:
		// Not for references: the collector may have changed one meanwhile.
		if source.Op == ssa.Reinterpret && source.Type.IsFloat() {
			return source.Args[0]
		}
	}
	return ssa.None
}

// maxNarrowed bounds how far back along a chain each of its values is computed again.
const maxNarrowed = 4

// narrow returns the low half of x computed in 32 bits, if x came from there.
func (o *Optimizer) narrow(x ssa.Value) ssa.Value {
	switch inst := *o.Inst(x); inst.Op {
	case ssa.ExtendI32S, ssa.ExtendI32U:
		return inst.Args[0]
	case ssa.Add, ssa.And:
		if c, ok := o.Scalar(inst.Args[1]); ok && o.narrowing < maxNarrowed && (o.isExtension(inst.Args[0]) || o.switches&Expand != 0) {
			o.narrowing++
			low := o.unary(ssa.WrapI64, ssa.I32, inst.Args[0])
			o.narrowing--
			return o.binaryConst(inst.Op, low, c)
		}
	}
	return ssa.None
}

func (o *Optimizer) isExtension(v ssa.Value) bool {
	return o.Insts[v].Op == ssa.ExtendI32U || o.Insts[v].Op == ssa.ExtendI32S
}

// foldComparison holds the rules for comparing integers or references.
func (o *Optimizer) foldComparison(inst ssa.Inst) ssa.Value {
	op, x, y := inst.Op, inst.Args[0], inst.Args[1]
	if x == y {
		return o.boolean(op == ssa.Eq || op == ssa.LeS || op == ssa.LeU || op == ssa.GeS || op == ssa.GeU)
	}
	left, right := *o.Inst(x), *o.Inst(y)
	unsigned := op == ssa.Eq || op == ssa.Ne || op == ssa.LtU || op == ssa.LeU || op == ssa.GtU || op == ssa.GeU
	if left.Op == right.Op && (left.Op == ssa.ExtendI32S || left.Op == ssa.ExtendI32U && unsigned) {
		return o.binary(op, left.Args[0], right.Args[0])
	}
	if right.Op != ssa.Const || inst.Shape == ssa.Ref {
		return ssa.None
	}
	c := right.Imm
	switch {
	case left.Op == ssa.ExtendI32U && unsigned && c <= math.MaxUint32,
		left.Op == ssa.ExtendI32S && int64(c) == int64(int32(c)):
		return o.binaryConst(op, left.Args[0], c)
	case unsigned && o.UpperBound(x) < c:
		return o.boolean(op == ssa.Ne || op == ssa.LtU || op == ssa.LeU)
	case op != ssa.Eq && op != ssa.Ne:
		return ssa.None
	case left.Op.IsComparison() && (c == 0) == (op == ssa.Ne):
		return x
	case left.Op.IsComparison() && left.Op.Negated() != ssa.Invalid:
		return o.binary(left.Op.Negated(), left.Args[0], left.Args[1])
	}
	return ssa.None
}
