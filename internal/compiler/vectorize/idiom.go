package vectorize

import (
	"math"

	"github.com/tamarack/tamarack/internal/ssa"
)

// simplified returns the operation n in the form that suits vectors best. Scalar nodes may have
// operations that only vectors have in the IR, such as MinS, but uniform ones never do.
func (z *Vectorizer) simplified(n node) id {
	if folded := z.foldLinear(n); folded != none {
		return folded
	}
	x, y := n.args[0], n.args[1]
	varies := z.facts[x].varies || z.facts[y].varies || z.facts[n.args[2]].varies
	found := none
	switch {
	case !varies || n.typ == ssa.V128:
	case n.op == ssa.Select:
		found = z.choice(z.condition(x), y, n.args[2])
	case n.op == ssa.Sub && n.typ == ssa.I32:
		found = z.absolute(x, y)
	case (n.op == ssa.ShrU || n.op == ssa.ShrS) && n.typ == ssa.I64:
		found = z.quotient(n)
	case n.op == ssa.WrapI64 && (z.nodes[x].op == ssa.ExtendI32S || z.nodes[x].op == ssa.ExtendI32U):
		found = z.nodes[x].args[0]
	case n.op == ssa.Eq || n.op == ssa.Ne:
		found = z.testOfCondition(n)
	}
	if found != none {
		return found
	}
	made := z.add(n)
	if f := z.facts[made]; n.typ.IsInt() && f.low == f.high && f.carrier == none {
		return z.number(n.typ, f.low)
	}
	return made
}

// condition returns whether the I32 x is not zero.
func (z *Vectorizer) condition(x id) id {
	if z.facts[x].isCondition {
		return x
	}
	return z.binaryNumber(ssa.Ne, x, 0)
}

// negation returns the opposite of a condition.
func (z *Vectorizer) negation(c id) id {
	n := z.nodes[c]
	if n.kind == operation && n.op.IsComparison() && n.op.Negated() != ssa.Invalid {
		n.op = n.op.Negated()
		return z.add(n)
	}
	zero := z.number(ssa.I32, 0)
	return z.plain(ssa.Xor, ssa.I32, c, z.plain(ssa.Eq, ssa.I32, zero, zero))
}

func (z *Vectorizer) testOfCondition(n node) id {
	c, isConst := z.numberOf(n.args[1])
	switch {
	case !isConst || c != 0 || !z.facts[n.args[0]].isCondition:
		return none
	case n.op == ssa.Eq:
		return z.negation(n.args[0])
	}
	return n.args[0]
}

// extremes holds the operation that gives its first operand if a comparison holds, and else its second.
var extremes = [ssa.NumOps]ssa.Op{
	ssa.LtS: ssa.MinS, ssa.LeS: ssa.MinS, ssa.GtS: ssa.MaxS, ssa.GeS: ssa.MaxS,
	ssa.LtU: ssa.MinU, ssa.LeU: ssa.MinU, ssa.GtU: ssa.MaxU, ssa.GeU: ssa.MaxU,
}

// choice returns yes if the condition c holds, and else no.
func (z *Vectorizer) choice(c, yes, no id) id {
	if yes == no {
		return yes
	}
	t := z.nodes[yes].typ
	test := z.nodes[c]
	if test.op.IsComparison() && z.facts[c].varies {
		op, x, y := test.op, test.args[0], test.args[1]
		if x == no && y == yes {
			op, x, y = op.Swapped(), y, x
		}
		switch {
		case x != yes || y != no:
		case extremes[op] != ssa.Invalid:
			return z.plain(extremes[op], t, x, y)
		case op == ssa.Lt: // Wasm defines these two with their operands the other way round.
			return z.plain(ssa.Pmin, t, y, x)
		case op == ssa.Gt:
			return z.plain(ssa.Pmax, t, y, x)
		}
	}
	// A sum that goes on only sometimes is a sum of terms that are sometimes zero.
	if term := z.addedTo(no, yes); term != none {
		return z.plain(ssa.Add, t, no, z.choice(c, term, z.number(t, 0)))
	}
	if term := z.addedTo(yes, no); term != none {
		return z.plain(ssa.Add, t, yes, z.choice(c, z.number(t, 0), term))
	}
	return z.add(node{kind: operation, op: ssa.Select, typ: t, args: [3]id{c, yes, no}})
}

// addedTo returns the term that makes sum of a running total, or none.
func (z *Vectorizer) addedTo(total, sum id) id {
	x, y, isSum := z.is(sum, ssa.Add)
	switch {
	case !isSum || z.facts[total].carrier == none || !z.nodes[sum].typ.IsInt():
		return none
	case x == total:
		return y
	case y == total:
		return x
	}
	return none
}

// absolute recognizes flipped - sign as (x ^ x>>31) - x>>31.
func (z *Vectorizer) absolute(flipped, sign id) id {
	x, count, isShift := z.withNumber(sign, ssa.ShrS)
	a, b, isXor := z.is(flipped, ssa.Xor)
	if isShift && count == 31 && isXor && (a == x && b == sign || a == sign && b == x) {
		return z.plain(ssa.Abs, ssa.I32, x, none)
	}
	return none
}

// quotient recognizes the product of 64 bits that package opt makes of a division by a constant, and
// does without such lanes.
func (z *Vectorizer) quotient(shift node) id {
	k, isByConst := z.numberOf(shift.args[1])
	extended, m, isProduct := z.withNumber(shift.args[0], ssa.Mul)
	extension := z.nodes[extended]
	isUnsigned := shift.op == ssa.ShrU && extension.op == ssa.ExtendI32U
	isSigned := shift.op == ssa.ShrS && extension.op == ssa.ExtendI32S
	if !isByConst || !isProduct || !isUnsigned && !isSigned || k < 32 || k > 63 || m <= 0 || m > math.MaxUint32 {
		return none
	}
	x := extension.args[0]
	if smallM, smallK, ok := smallReciprocal(z.facts[x].interval, m, k, isSigned); ok {
		return z.unary(extension.op, ssa.I64, z.binaryNumber(shift.op, z.binaryNumber(ssa.Mul, x, smallM), smallK))
	}
	factor := z.number(ssa.I32, m)
	high := z.plain(ssa.MulHighU, ssa.I32, x, factor)
	if isSigned { // A negative x has counted as 2^32 more than it is.
		high = z.binary(ssa.Sub, high, z.binary(ssa.And, z.binaryNumber(ssa.ShrS, x, 31), factor))
	}
	return z.unary(extension.op, ssa.I64, z.binaryNumber(shift.op, high, k-32))
}

// smallReciprocal returns another m and k that give the same x*m >> k, and a product that fits 32 bits.
//
// Let m*d exceed 2^k by e. Then x*m >> k is the same for all such m and k that have 0 < e*|x| < 2^k.
func smallReciprocal(x interval, m, k int64, isSigned bool) (smallM, smallK int64, ok bool) {
	most, limit := max(x.high, -x.low), int64(math.MaxUint32)
	if isSigned {
		limit = math.MaxInt32
	}
	if k > 52 || most > 1<<24 || x.low < 0 && !isSigned {
		return 0, 0, false
	}
	d := (1<<k + m/2) / m
	isExact := func(m, k int64) bool {
		excess := m*d - 1<<k
		return excess > 0 && excess < 1<<32 && excess*most < 1<<k
	}
	for smallK = 1; smallK < 32 && isExact(m, k); smallK++ {
		smallM = 1<<smallK/d + 1
		if isExact(smallM, smallK) && smallM*most <= limit {
			return smallM, smallK, true
		}
	}
	return 0, 0, false
}

// saturations holds the conversion that agrees with one that traps, wherever that does not.
var saturations = [ssa.NumOps]ssa.Op{
	ssa.TruncF32S: ssa.TruncSatF32S, ssa.TruncF32U: ssa.TruncSatF32U, ssa.TruncF64S: ssa.TruncSatF64S, ssa.TruncF64U: ssa.TruncSatF64U,
}

// cannotTrap reports whether a condition is the test that LLVM puts before the conversion n of a float to an I32.
func (z *Vectorizer) cannotTrap(n node, condition id) bool {
	x := n.args[0]
	t := z.nodes[x].typ
	float := func(c float64) id {
		if t == ssa.F32 {
			return z.number(t, int64(math.Float32bits(float32(c))))
		}
		return z.number(t, int64(math.Float64bits(c)))
	}
	switch {
	case n.typ != ssa.I32:
		return false
	case n.op == ssa.TruncF32S || n.op == ssa.TruncF64S:
		return condition == z.binary(ssa.Lt, z.unary(ssa.Abs, t, x), float(1<<31))
	}
	return condition == z.binary(ssa.And, z.binary(ssa.Lt, x, float(1<<32)), z.binary(ssa.Ge, x, float(0)))
}
