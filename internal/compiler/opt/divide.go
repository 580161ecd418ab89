package opt

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/ssa"
)

// Division by a constant becomes multiplication by its scaled reciprocal, after
// Granlund and Montgomery, "Division by Invariant Integers using Multiplication".

// foldDivision rewrites a quotient or remainder by the constant c. It leaves alone the
// divisors for which the instruction can trap: zero, and -1 if it is signed.
func (o *Optimizer) foldDivision(op ssa.Op, x ssa.Value, c uint64) ssa.Value {
	t := o.TypeOf(x)
	signed := op == ssa.DivS || op == ssa.RemS
	if c == 0 || signed && c == t.Mask() {
		return ssa.None
	}
	if signed && c|o.UpperBound(x) <= t.Mask()>>1 {
		signed = false // neither operand is negative
	}
	remainder := op == ssa.RemS || op == ssa.RemU
	var quotient ssa.Value
	switch powerOfTwo := !signed && c&(c-1) == 0; {
	case powerOfTwo && remainder:
		return o.binaryConst(ssa.And, x, c-1)
	case powerOfTwo:
		return o.binaryConst(ssa.ShrU, x, uint64(bits.TrailingZeros64(c)))
	case !o.enabled(Expand):
		return ssa.None
	case signed:
		quotient = o.signedQuotient(x, t.Signed(c))
	default:
		quotient = o.unsignedQuotient(x, c)
	}
	if remainder {
		return o.binary(ssa.Sub, x, o.binaryConst(ssa.Mul, quotient, c))
	}
	return quotient
}

// reciprocal returns 2^power / d rounded up, which must fit 64 bits, and by how
// much its product with d exceeds 2^power.
func reciprocal(power, d uint64) (m, excess uint64) {
	// Of the two words of the dividend, the one whose shift is out of range is zero.
	m, rest := bits.Div64(1<<(power-64), 1<<power, d)
	return m + 1, d - rest
}

// unsignedQuotient divides by a d that is not a power of two.
func (o *Optimizer) unsignedQuotient(x ssa.Value, d uint64) ssa.Value {
	t := o.TypeOf(x)
	log := uint64(bits.Len64(d)) - 1
	m, excess := reciprocal(t.Bits()+log, d)
	// The error of rounding m up cannot reach the quotient if it is small, or x lacks its top bit.
	exact := excess <= 1<<log || o.UpperBound(x) <= t.Mask()>>1
	if t == ssa.I32 {
		wide := o.unary(ssa.ExtendI32U, ssa.I64, x)
		if exact {
			product := o.binaryConst(ssa.Mul, wide, m)
			return o.unary(ssa.WrapI64, t, o.binaryConst(ssa.ShrU, product, 32+log))
		}
		m, _ = reciprocal(64, d)
		return o.unary(ssa.WrapI64, t, o.binaryConst(ssa.MulHighU, wide, m))
	}
	if exact {
		return o.binaryConst(ssa.ShrU, o.binaryConst(ssa.MulHighU, x, m), log)
	}
	// The reciprocal needs 65 bits. Multiply by the low 64, and add x for the top one. The sum
	// could overflow, so compute half of it, as (x-high)/2 + high.
	m, _ = bits.Div64(1<<(log+1)-d, 0, d)
	high := o.binaryConst(ssa.MulHighU, x, m+1)
	half := o.binaryConst(ssa.ShrU, o.binary(ssa.Sub, x, high), 1)
	return o.binaryConst(ssa.ShrU, o.binary(ssa.Add, half, high), log)
}

// signedQuotient divides by a divisor that is not 0 or -1.
func (o *Optimizer) signedQuotient(x ssa.Value, divisor int64) ssa.Value {
	t := o.TypeOf(x)
	d := uint64(max(divisor, -divisor))
	if d == 1 {
		return x
	}
	log := uint64(bits.Len64(d)) - 1
	// Shifts round down, but the quotient must round towards zero. The sign, which is -1 for a
	// negative x and otherwise 0, corrects that.
	sign := o.binaryConst(ssa.ShrS, x, t.Bits()-1)
	var quotient ssa.Value
	switch {
	case d&(d-1) == 0:
		bias := o.binaryConst(ssa.ShrU, sign, t.Bits()-log)
		quotient = o.binaryConst(ssa.ShrS, o.binary(ssa.Add, x, bias), log)
	case t == ssa.I32:
		m, _ := reciprocal(32+log, d)
		product := o.binaryConst(ssa.Mul, o.unary(ssa.ExtendI32S, ssa.I64, x), m)
		floor := o.unary(ssa.WrapI64, t, o.binaryConst(ssa.ShrS, product, 32+log))
		quotient = o.binary(ssa.Sub, floor, sign)
	default:
		// The top bit of m is set, so a signed product reads it as m - 2^64. Adding x makes up for that.
		m, _ := reciprocal(64+log, d)
		high := o.binary(ssa.Add, o.binaryConst(ssa.MulHighS, x, m), x)
		quotient = o.binary(ssa.Sub, o.binaryConst(ssa.ShrS, high, log), sign)
	}
	if divisor < 0 {
		return o.binary(ssa.Sub, o.Zero(t), quotient)
	}
	return quotient
}
