package vectorize

import (
	"math"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A reduction keeps a vector of partial results, which are combined after the loop. Its terms may have
// lanes that are narrower than its type, if they fit in those. A sum then adds neighbouring lanes until
// they are wide enough. The other operations work on the narrow lanes, and extend only the result.

// demandTerm is findDemands for a term.
func (z *Vectorizer) demandTerm(r root) {
	if x, y, ok := z.asDotProduct(r); ok {
		z.demandLane(x)
		z.demandLane(y)
		return
	}
	z.demandLane(r.value)
	switch {
	case z.holds(z.reductions[r.reduction].shape):
	case z.reductions[r.reduction].op == ssa.Add:
		z.require(z.fitsUnsigned(r.value) || z.fitsSigned(r.value))
	default:
		terms := z.intervalOfTerms(r.reduction)
		z.require(terms.within(unsignedOf(z.laneBits())) || terms.within(signedOf(z.laneBits())))
	}
}

func (z *Vectorizer) intervalOfTerms(reduction int) interval {
	terms := interval{math.MaxInt64, math.MinInt64}
	for _, r := range z.roots {
		if !r.isStore() && r.reduction == reduction {
			terms = terms.union(z.facts[r.value].interval)
		}
	}
	return terms
}

// asDotProduct returns the factors of a term whose pairs one instruction can multiply and add.
func (z *Vectorizer) asDotProduct(r root) (x, y id, ok bool) {
	product := r.value
	if inner, _, isExtended := z.is(product, ssa.ExtendI32S); isExtended {
		product = inner
	}
	x, y, ok = z.is(product, ssa.Mul)
	red := &z.reductions[r.reduction]
	if !ok || z.lane != 2 || red.op != ssa.Add || !red.shape.IsInt() {
		return none, none, false
	}
	pairFits := red.shape == ssa.I32 || z.facts[product].high < 1<<30
	return x, y, pairFits && z.fitsSigned(x) && z.fitsSigned(y)
}

// partials returns the operation and the shape of a reduction's partial results, and whether a narrow one is signed.
func (z *Vectorizer) partials(reduction int) (op ssa.Op, shape ssa.Type, isSigned bool) {
	r := &z.reductions[reduction]
	switch {
	case r.shape.IsVector():
		return r.op, r.shape, false
	case r.op == ssa.Add || z.holds(r.shape):
		return r.op, integerShapes[r.shape.Size()], false
	case !z.intervalOfTerms(reduction).within(unsignedOf(z.laneBits())):
		return r.op, integerShapes[z.lane], true
	case keepsFirst[r.op] != ssa.Invalid:
		return unsignedForms[r.op], integerShapes[z.lane], false
	}
	return r.op, integerShapes[z.lane], false
}

// identity returns the partial results before any term.
func (z *Vectorizer) identity(reduction int) ssa.Value {
	switch op, shape, _ := z.partials(reduction); op {
	case ssa.And, ssa.MinU:
		return z.repeated(ssa.I64x2, math.MaxUint64)
	case ssa.MinS:
		return z.repeated(shape, shape.Lane().Mask()>>1)
	case ssa.MaxS:
		return z.repeated(shape, shape.Lane().Mask()>>1+1)
	}
	return z.repeated(ssa.I64x2, 0)
}

func (z *Vectorizer) combine(reduction int, x, y ssa.Value) ssa.Value {
	op, shape, _ := z.partials(reduction)
	return z.arithmetic(op, shape, x, y)
}

// addTerm combines the lanes of a term with those of the round so far, which may be None.
func (z *Vectorizer) addTerm(sum ssa.Value, r root) ssa.Value {
	op, shape, _ := z.partials(r.reduction)
	var term ssa.Value
	switch x, y, isDot := z.asDotProduct(r); {
	case isDot:
		term = z.addPairs(z.apply(ssa.DotS, ssa.I32x4, z.vector(x), z.vector(y)), 4, shape, true)
	case op == ssa.Add && z.lane < shape.Lane().Size():
		term = z.addPairs(z.vector(r.value), z.lane, shape, !z.fitsUnsigned(r.value) || z.lane == 2 && z.fitsSigned(r.value))
	default:
		term = z.vector(r.value)
	}
	switch {
	case r.subtracted && sum == ssa.None:
		return z.apply(ssa.Neg, shape, term)
	case r.subtracted:
		return z.apply(ssa.Sub, shape, sum, term)
	case sum == ssa.None:
		return term
	}
	return z.combine(r.reduction, sum, term)
}

// addPairs adds the neighbouring lanes of x, which have a size, until they are those of a shape.
func (z *Vectorizer) addPairs(x ssa.Value, size int, to ssa.Type, isSigned bool) ssa.Value {
	for ; size < min(4, to.Lane().Size()); size *= 2 {
		op := ssa.ExtaddPairwiseU
		if isSigned {
			op = ssa.ExtaddPairwiseS
		}
		x = z.apply(op, integerShapes[2*size], x)
		isSigned = true // Both kinds of sum fit in a signed lane, whose pairs are cheaper to add.
	}
	if to != ssa.I64x2 {
		return x
	}
	if isSigned { // Each number is 2^31 too large as an unsigned one.
		x = z.apply(ssa.Xor, ssa.V128, x, z.repeated(ssa.I32x4, 1<<31))
	}
	x = z.apply(ssa.Add, to, z.apply(ssa.And, ssa.V128, x, z.repeated(to, math.MaxUint32)), z.shift(ssa.ShrU, to, x, 32))
	if isSigned {
		x = z.apply(ssa.Sub, to, x, z.repeated(to, 1<<32))
	}
	return x
}

// finishReduction combines the partial results with each other, and with the total before the loop.
func (z *Vectorizer) finishReduction(reduction int, x, total ssa.Value) ssa.Value {
	for z.TypeOf(x).IsWide() {
		x = z.combine(reduction, z.half(x, 0), z.half(x, 1))
	}
	r := z.reductions[reduction]
	if r.shape.IsVector() {
		return z.combine(reduction, total, x)
	}
	_, shape, isSigned := z.partials(reduction)
	size := shape.Lane().Size()
	for distance := 8; distance >= max(size, z.lane); distance /= 2 {
		x = z.combine(reduction, x, z.permute(x, func(i int) int { return i + distance }))
	}
	x = z.laneOf(x, size, 0, isSigned)
	if isSigned && r.shape == ssa.I64 {
		x = z.Unary(ssa.ExtendI32S, ssa.I64, x)
	}
	x = z.resized(x, r.shape)
	if keepsFirst[r.op] != ssa.Invalid {
		return z.pick(z.calc(keepsFirst[r.op], total, x), total, x)
	}
	return z.calc(r.op, total, x)
}
