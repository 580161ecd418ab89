package opt

import (
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/ir"
)

// foldInteger holds the rules for binary operations on I32 and I64.
func (o *Optimizer) foldInteger(inst ir.Inst) ir.Value {
	x, y := inst.Args[0], inst.Args[1]
	if c, ok := o.Scalar(y); ok {
		return o.foldWithConst(inst.Op, x, c)
	}
	switch inst.Op {
	case ir.Sub, ir.Xor:
		if x == y {
			return o.Zero(inst.Type)
		}
	case ir.And, ir.Or:
		if x == y {
			return x
		}
		if inst.Op == ir.Or && o.switches&Expand != 0 {
			if product := o.foldMulLow(inst); product != ir.None {
				return product
			}
			return o.foldByteSwap(inst)
		}
	case ir.Add:
		if inst.Type == ir.I64 && o.switches&Expand != 0 {
			return o.foldMulHigh(inst)
		}
	case ir.Shl, ir.ShrS, ir.ShrU, ir.Rotl, ir.Rotr:
		if count, mask, ok := o.withConst(y, ir.And); ok && ^mask&(inst.Type.Bits()-1) == 0 {
			return o.binary(inst.Op, x, count)
		}
	}
	return ir.None
}

func (o *Optimizer) foldWithConst(op ir.Op, x ir.Value, c uint64) ir.Value {
	t := o.TypeOf(x)
	inner, innerConst, nested := o.withConst(x, op)
	switch op {
	case ir.Add:
		switch {
		case c == 0:
			return x
		case nested && o.Insts[x].Hint() != ir.RunningTotal:
			return o.binaryConst(op, inner, innerConst+c)
		}
	case ir.Sub:
		if c == 0 || o.switches&Expand != 0 {
			return o.binaryConst(ir.Add, x, -c)
		}
	case ir.Mul:
		switch {
		case c == 0:
			return o.Zero(t)
		case c&(c-1) == 0:
			return o.binaryConst(ir.Shl, x, uint64(bits.TrailingZeros64(c)))
		}
	case ir.And:
		switch possible := o.PossibleBits(x); {
		case possible&c == 0:
			return o.Zero(t)
		case possible&^c == 0:
			return x
		case nested:
			return o.binaryConst(op, inner, innerConst&c)
		case c == math.MaxUint32 && o.switches&Expand != 0:
			return o.unary(ir.ExtendI32U, t, o.unary(ir.WrapI64, ir.I32, x))
		}
	case ir.Or, ir.Xor:
		switch {
		case c == 0:
			return x
		case op == ir.Xor && c == 1 && t == ir.I32 && o.Insts[x].Op.IsComparison():
			return o.binaryConst(ir.Eq, x, 0)
		}
	case ir.Shl, ir.ShrS, ir.ShrU, ir.Rotl, ir.Rotr:
		return o.foldShift(op, x, c%t.Bits())
	case ir.DivS, ir.DivU, ir.RemS, ir.RemU:
		return o.foldDivision(op, x, c)
	}
	return ir.None
}

func (o *Optimizer) foldShift(op ir.Op, x ir.Value, count uint64) ir.Value {
	if count == 0 {
		return x
	}
	t := o.TypeOf(x)
	if inner, first, ok := o.withConst(x, op); ok && first%t.Bits()+count < t.Bits() {
		return o.binaryConst(op, inner, first%t.Bits()+count)
	}
	// Producers without the sign-extension instructions shift up and back.
	if inner, up, ok := o.withConst(x, ir.Shl); ok && op == ir.ShrS && up == count {
		switch t.Bits() - count {
		case 8:
			return o.unary(ir.Extend8S, t, inner)
		case 16:
			return o.unary(ir.Extend16S, t, inner)
		case 32:
			return o.unary(ir.Extend32S, t, inner)
		}
	}
	return ir.None
}

func (o *Optimizer) foldConversion(inst ir.Inst) ir.Value {
	x := inst.Args[0]
	source := *o.Inst(x)
	switch inst.Op {
	case ir.WrapI64:
		return o.narrow(x)
	case ir.ExtendI32S:
		if o.UpperBound(x) <= math.MaxInt32 {
			return o.unary(ir.ExtendI32U, ir.I64, x)
		}
		if source.Op == ir.WrapI64 {
			return o.unary(ir.Extend32S, ir.I64, source.Args[0])
		}
	case ir.ExtendI32U:
		if source.Op == ir.WrapI64 && o.UpperBound(source.Args[0]) <= math.MaxUint32 {
			return source.Args[0]
		}
	case ir.Reinterpret:
		// Not for references: the collector may have changed one meanwhile.
		if source.Op == ir.Reinterpret && source.Type.IsFloat() {
			return source.Args[0]
		}
	}
	return ir.None
}

// maxNarrowed bounds how far back along a chain each of its values is computed again.
const maxNarrowed = 4

// narrow returns the low half of x computed in 32 bits, if x came from there.
func (o *Optimizer) narrow(x ir.Value) ir.Value {
	switch inst := *o.Inst(x); inst.Op {
	case ir.ExtendI32S, ir.ExtendI32U:
		return inst.Args[0]
	case ir.Add, ir.And:
		if c, ok := o.Scalar(inst.Args[1]); ok && o.narrowing < maxNarrowed && (o.isExtension(inst.Args[0]) || o.switches&Expand != 0) {
			o.narrowing++
			low := o.unary(ir.WrapI64, ir.I32, inst.Args[0])
			o.narrowing--
			return o.binaryConst(inst.Op, low, c)
		}
	}
	return ir.None
}

func (o *Optimizer) isExtension(v ir.Value) bool {
	return o.Insts[v].Op == ir.ExtendI32U || o.Insts[v].Op == ir.ExtendI32S
}

// foldComparison holds the rules for comparing integers or references.
func (o *Optimizer) foldComparison(inst ir.Inst) ir.Value {
	op, x, y := inst.Op, inst.Args[0], inst.Args[1]
	if x == y {
		return o.boolean(op == ir.Eq || op == ir.LeS || op == ir.LeU || op == ir.GeS || op == ir.GeU)
	}
	left, right := *o.Inst(x), *o.Inst(y)
	unsigned := op == ir.Eq || op == ir.Ne || op == ir.LtU || op == ir.LeU || op == ir.GtU || op == ir.GeU
	if left.Op == right.Op && (left.Op == ir.ExtendI32S || left.Op == ir.ExtendI32U && unsigned) {
		return o.binary(op, left.Args[0], right.Args[0])
	}
	if right.Op != ir.Const || inst.Shape == ir.Ref {
		return ir.None
	}
	c := right.Imm
	switch {
	case left.Op == ir.ExtendI32U && unsigned && c <= math.MaxUint32,
		left.Op == ir.ExtendI32S && int64(c) == int64(int32(c)):
		return o.binaryConst(op, left.Args[0], c)
	case unsigned && o.UpperBound(x) < c:
		return o.boolean(op == ir.Ne || op == ir.LtU || op == ir.LeU)
	case op != ir.Eq && op != ir.Ne:
		return ir.None
	case left.Op.IsComparison() && (c == 0) == (op == ir.Ne):
		return x
	case left.Op.IsComparison() && left.Op.Negated() != ir.Invalid:
		return o.binary(left.Op.Negated(), left.Args[0], left.Args[1])
	}
	return ir.None
}
