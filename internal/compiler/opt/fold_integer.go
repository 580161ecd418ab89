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
		if inst.Op == ssa.Or && o.enabled(Expand) {
			if product := o.foldMulLow(inst); product != ssa.None {
				return product
			}
			return o.foldByteSwap(inst)
		}
	case ssa.Add:
		if inst.Type == ssa.I64 && o.enabled(Expand) {
			return o.foldMulHigh(inst)
		}
	case ssa.Shl, ssa.ShrS, ssa.ShrU, ssa.Rotl, ssa.Rotr:
		// A shift takes its count modulo the width, so a mask that keeps those bits is redundant.
		if count, mask, ok := o.withConst(y, ssa.And); ok && ^mask&(inst.Type.Bits()-1) == 0 {
			return o.binary(inst.Op, x, count)
		}
	}
	return ssa.None
}

// foldWithConst holds the rules for "x op c".
func (o *Optimizer) foldWithConst(op ssa.Op, x ssa.Value, c uint64) ssa.Value {
	t := o.TypeOf(x)
	// x is nested if it is itself "inner op innerConst".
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
		if c == 0 || o.enabled(Expand) {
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
		case c == math.MaxUint32 && o.enabled(Expand):
			low := o.unary(ssa.WrapI64, ssa.I32, x)
			return o.unary(ssa.ExtendI32U, t, low)
		}
	case ssa.Or:
		if c == 0 {
			return x
		}
	case ssa.Xor:
		switch {
		case c == 0:
			return x
		case c == 1 && isScalarComparison(o.Inst(x)):
			return o.binaryConst(ssa.Eq, x, 0)
		}
	case ssa.Shl, ssa.ShrS, ssa.ShrU, ssa.Rotl, ssa.Rotr:
		return o.foldShift(op, x, c%t.Bits())
	case ssa.DivS, ssa.DivU, ssa.RemS, ssa.RemU:
		return o.foldDivision(op, x, c)
	}
	return ssa.None
}

// foldShift holds the rules for a shift or rotation by a constant that is less than the width.
func (o *Optimizer) foldShift(op ssa.Op, x ssa.Value, count uint64) ssa.Value {
	if count == 0 {
		return x
	}
	t := o.TypeOf(x)
	if inner, first, ok := o.withConst(x, op); ok && first%t.Bits()+count < t.Bits() {
		return o.binaryConst(op, inner, first%t.Bits()+count)
	}
	// Producers without the sign-extension instructions shift up and back.
	if inner, up, ok := o.withConst(x, ssa.Shl); ok && op == ssa.ShrS {
		extend := signExtension(t.Bits() - count)
		if up == count && extend != ssa.Invalid {
			return o.unary(extend, t, inner)
		}
	}
	return ssa.None
}

// signExtension returns the operation that extends the sign of so many low bits, or ssa.Invalid.
func signExtension(width uint64) ssa.Op {
	switch width {
	case 8:
		return ssa.Extend8S
	case 16:
		return ssa.Extend16S
	case 32:
		return ssa.Extend32S
	}
	return ssa.Invalid
}

// foldConversion holds the rules for unary operations that give an integer.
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
		// A round trip through a float cancels. One through a reference does not, since the
		// collector may have changed the reference meanwhile.
		if source.Op == ssa.Reinterpret && source.Type.IsFloat() {
			return source.Args[0]
		}
	}
	return ssa.None
}

// maxNarrowed bounds how many operations of a chain narrow computes again in 32 bits.
const maxNarrowed = 4

// narrow returns the low half of the I64 x computed in 32 bits, or None if that is no simpler.
func (o *Optimizer) narrow(x ssa.Value) ssa.Value {
	inst := *o.Inst(x)
	switch inst.Op {
	case ssa.ExtendI32S, ssa.ExtendI32U:
		return inst.Args[0]
	case ssa.Add, ssa.And:
		c, ok := o.Scalar(inst.Args[1])
		if !ok || o.narrowing >= maxNarrowed {
			return ssa.None
		}
		if isExtension(o.Insts[inst.Args[0]].Op) || o.enabled(Expand) {
			o.narrowing++
			low := o.unary(ssa.WrapI64, ssa.I32, inst.Args[0])
			o.narrowing--
			return o.binaryConst(inst.Op, low, c)
		}
	}
	return ssa.None
}

// isExtension reports whether op makes an I64 of an I32.
func isExtension(op ssa.Op) bool { return op == ssa.ExtendI32U || op == ssa.ExtendI32S }

// foldComparison holds the rules for comparing integers or references.
func (o *Optimizer) foldComparison(inst ssa.Inst) ssa.Value {
	op, x, y := inst.Op, inst.Args[0], inst.Args[1]
	if x == y {
		return o.boolean(holdsForEqual(op))
	}
	left, right := *o.Inst(x), *o.Inst(y)
	// Sign extension keeps both the signed and the unsigned order. Zero extension keeps only the latter.
	keepsOrder := left.Op == ssa.ExtendI32S || left.Op == ssa.ExtendI32U && ignoresSign(op)
	if keepsOrder && left.Op == right.Op {
		return o.binary(op, left.Args[0], right.Args[0])
	}
	if right.Op != ssa.Const || inst.Shape == ssa.Ref {
		return ssa.None
	}
	c := right.Imm
	switch {
	case keepsOrder && isExtended(c, left.Op):
		return o.binaryConst(op, left.Args[0], c)
	case ignoresSign(op) && o.UpperBound(x) < c:
		return o.boolean(op == ssa.Ne || op == ssa.LtU || op == ssa.LeU)
	case op != ssa.Eq && op != ssa.Ne, !left.Op.IsComparison():
		return ssa.None
	}
	// What remains tests the outcome of another comparison against 0 or 1.
	if sameSense := (c == 0) == (op == ssa.Ne); sameSense {
		return x
	}
	if negated := left.Op.Negated(); negated != ssa.Invalid {
		return o.binary(negated, left.Args[0], left.Args[1])
	}
	return ssa.None
}

// holdsForEqual reports whether an integer comparison is true of equal operands.
func holdsForEqual(op ssa.Op) bool {
	switch op {
	case ssa.Eq, ssa.LeS, ssa.LeU, ssa.GeS, ssa.GeU:
		return true
	}
	return false
}

// ignoresSign reports whether an integer comparison may read its operands as unsigned.
func ignoresSign(op ssa.Op) bool {
	switch op {
	case ssa.Eq, ssa.Ne, ssa.LtU, ssa.LeU, ssa.GtU, ssa.GeU:
		return true
	}
	return false
}

// isExtended reports whether extension gives c for some I32.
func isExtended(c uint64, extension ssa.Op) bool {
	if extension == ssa.ExtendI32U {
		return c <= math.MaxUint32
	}
	return int64(c) == int64(int32(c))
}
