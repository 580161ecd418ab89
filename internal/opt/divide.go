package opt

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/ir"
)

// Division by a constant becomes multiplication by its scaled reciprocal, after
// Granlund and Montgomery, "Division by Invariant Integers using Multiplication".

// foldDivision leaves the divisors for which the instruction can trap.
func (o *Optimizer) foldDivision(op ir.Op, x ir.Value, c uint64) ir.Value {
	t := o.TypeOf(x)
	signed := op == ir.DivS || op == ir.RemS
	if c == 0 || signed && c == t.Mask() {
		return ir.None
	}
	if signed && c|o.UpperBound(x) <= t.Mask()>>1 {
		signed = false
	}
	remainder := op == ir.RemS || op == ir.RemU
	var quotient ir.Value
	switch powerOfTwo := !signed && c&(c-1) == 0; {
	case powerOfTwo && remainder:
		return o.binaryConst(ir.And, x, c-1)
	case powerOfTwo:
		return o.binaryConst(ir.ShrU, x, uint64(bits.TrailingZeros64(c)))
	case o.switches&Expand == 0:
		return ir.None
	case signed:
		quotient = o.signedQuotient(x, t.Signed(c))
	default:
		quotient = o.unsignedQuotient(x, c)
	}
	if remainder {
		return o.binary(ir.Sub, x, o.binaryConst(ir.Mul, quotient, c))
	}
	return quotient
}

// reciprocal returns 2^power / d rounded up, which must fit 64 bits, and by how
// much its product with d exceeds 2^power.
func reciprocal(power, d uint64) (m, excess uint64) {
	m, rest := bits.Div64(1<<(power-64), 1<<power, d) // a shift out of range gives 0
	return m + 1, d - rest
}

// unsignedQuotient divides by a d that is not a power of two.
func (o *Optimizer) unsignedQuotient(x ir.Value, d uint64) ir.Value {
	t := o.TypeOf(x)
	log := uint64(bits.Len64(d)) - 1
	m, excess := reciprocal(t.Bits()+log, d)
	exact := excess <= 1<<log || o.UpperBound(x) <= t.Mask()>>1
	if t == ir.I32 {
		wide := o.unary(ir.ExtendI32U, ir.I64, x)
		if exact {
			return o.unary(ir.WrapI64, t, o.binaryConst(ir.ShrU, o.binaryConst(ir.Mul, wide, m), 32+log))
		}
		m, _ = reciprocal(64, d)
		return o.unary(ir.WrapI64, t, o.binaryConst(ir.MulHighU, wide, m))
	}
	if exact {
		return o.binaryConst(ir.ShrU, o.binaryConst(ir.MulHighU, x, m), log)
	}
	// The reciprocal needs 65 bits: multiply by the low 64, then add x halfway.
	m, _ = bits.Div64(1<<(log+1)-d, 0, d)
	high := o.binaryConst(ir.MulHighU, x, m+1)
	half := o.binaryConst(ir.ShrU, o.binary(ir.Sub, x, high), 1)
	return o.binaryConst(ir.ShrU, o.binary(ir.Add, half, high), log)
}

// signedQuotient divides by a divisor that is not 0 or -1.
func (o *Optimizer) signedQuotient(x ir.Value, divisor int64) ir.Value {
	t, d := o.TypeOf(x), uint64(max(divisor, -divisor))
	if d == 1 {
		return x
	}
	log := uint64(bits.Len64(d)) - 1
	sign := o.binaryConst(ir.ShrS, x, t.Bits()-1)
	var quotient ir.Value
	switch {
	case d&(d-1) == 0:
		bias := o.binaryConst(ir.ShrU, sign, t.Bits()-log)
		quotient = o.binaryConst(ir.ShrS, o.binary(ir.Add, x, bias), log)
	case t == ir.I32:
		m, _ := reciprocal(32+log, d)
		product := o.binaryConst(ir.Mul, o.unary(ir.ExtendI32S, ir.I64, x), m)
		quotient = o.binary(ir.Sub, o.unary(ir.WrapI64, t, o.binaryConst(ir.ShrS, product, 32+log)), sign)
	default:
		m, _ := reciprocal(64+log, d) // its top bit is set, so the product lacks one x
		high := o.binary(ir.Add, o.binaryConst(ir.MulHighS, x, m), x)
		quotient = o.binary(ir.Sub, o.binaryConst(ir.ShrS, high, log), sign)
	}
	if divisor < 0 {
		return o.binary(ir.Sub, o.Zero(t), quotient)
	}
	return quotient
}
