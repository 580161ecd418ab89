package vectorize

import (
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/ssa"
)

// An interval bounds an integer that is read as signed. Both ends belong to it.
type interval struct{ low, high int64 }

func signedOf(width uint64) interval { return interval{-1 << (width - 1), 1<<(width-1) - 1} }

// unsignedOf leaves out the upper half of 64 bits.
func unsignedOf(width uint64) interval { return interval{0, 1<<min(width, 63) - 1} }

func (i interval) within(outer interval) bool { return i.low >= outer.low && i.high <= outer.high }

func (i interval) union(j interval) interval { return interval{min(i.low, j.low), max(i.high, j.high)} }

// width returns the bits that the magnitude of any member needs.
func (i interval) width() int { return bits.Len64(uint64(max(i.high, ^i.low))) + 1 }

func (i interval) times(j interval) interval {
	if i.width()+j.width() > 63 {
		return signedOf(64)
	}
	a, b, c, d := i.low*j.low, i.low*j.high, i.high*j.low, i.high*j.high
	return interval{min(a, b, c, d), max(a, b, c, d)}
}

func (z *Vectorizer) intervalOf(n *node) interval {
	if !n.typ.IsInt() {
		return signedOf(64)
	}
	all := signedOf(n.typ.Bits())
	exact := all
	switch n.kind {
	case constant:
		exact = interval{n.imm, n.imm}
	case outside:
		exact = interval{0, int64(z.UpperBound(ssa.Value(n.imm)))}
	case load:
		exact = signedOf(n.shape.Bits())
		if n.op == ssa.Load && n.shape != n.typ {
			exact = unsignedOf(n.shape.Bits())
		}
	case operation:
		exact = z.unwrapped(n)
	}
	if exact.low > exact.high || !exact.within(all) {
		return all
	}
	return exact
}

// unwrapped bounds an operation as if its type had no limits.
func (z *Vectorizer) unwrapped(n *node) interval {
	x, y := z.facts[n.args[0]].interval, z.facts[n.args[1]].interval
	count := uint64(y.low) % n.typ.Bits()
	isSmall := x.width() < 63 && y.width() < 63
	isNatural := x.low >= 0 && y.low >= 0
	isByConst := y.low == y.high
	switch op := n.op; {
	case op.IsComparison():
		return interval{0, 1}
	case op == ssa.Select:
		return y.union(z.facts[n.args[2]].interval)
	case op == ssa.Add && isSmall:
		return interval{x.low + y.low, x.high + y.high}
	case op == ssa.Sub && isSmall:
		return interval{x.low - y.high, x.high - y.low}
	case op == ssa.MulHighU && n.typ == ssa.I32 && x.low >= 0:
		return interval{0, x.high}
	case op == ssa.Mul:
		return x.times(y)
	case op == ssa.Shl && isByConst && count < 62:
		return x.times(interval{1 << count, 1 << count})
	case op == ssa.ShrS && isByConst, op == ssa.ShrU && isByConst && x.low >= 0:
		return interval{x.low >> count, x.high >> count}
	case op == ssa.ShrU && isByConst && count != 0:
		return unsignedOf(n.typ.Bits() - count)
	case op == ssa.And && (x.low >= 0 || y.low >= 0), op == ssa.MinU && (x.low >= 0 || y.low >= 0):
		return interval{0, min(x.unsignedHigh(), y.unsignedHigh())}
	case (op == ssa.Or || op == ssa.Xor) && isNatural:
		return unsignedOf(uint64(bits.Len64(uint64(x.high | y.high))))
	case op == ssa.And, op == ssa.Or, op == ssa.Xor:
		return signedOf(uint64(x.union(y).width()))
	case op == ssa.MinS:
		return interval{min(x.low, y.low), min(x.high, y.high)}
	case op == ssa.MaxS, op == ssa.MaxU && isNatural:
		return interval{max(x.low, y.low), max(x.high, y.high)}
	case op == ssa.MinU, op == ssa.MaxU:
		return x.union(y)
	case op == ssa.Abs && isSmall:
		return interval{0, max(x.high, -x.low)}
	case op == ssa.WrapI64, op == ssa.ExtendI32S, op == ssa.ExtendI32U && x.low >= 0:
		return x
	case op == ssa.ExtendI32U:
		return unsignedOf(32)
	case extendedBits[op] != 0:
		return signedOf(extendedBits[op])
	}
	return signedOf(64)
}

// unsignedHigh bounds the members when they are read as unsigned, or is the greatest number.
func (i interval) unsignedHigh() int64 {
	if i.low < 0 {
		return math.MaxInt64
	}
	return i.high
}

// extendedBits holds the bits that an extension of the sign keeps.
var extendedBits = [ssa.NumOps]uint64{ssa.Extend8S: 8, ssa.Extend16S: 16, ssa.Extend32S: 32, ssa.ExtendI32S: 32}
