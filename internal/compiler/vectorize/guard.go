package vectorize

import (
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A guard is the code that decides whether the vector loops run. It is one chain of blocks, so each
// value that it emits is there for all that follows.
type guard struct {
	skip    *ssa.Block          // where it goes if they do not
	scalars []ssa.Value         // by id, the uniform nodes that have been emitted
	count   ssa.Value           // the iterations that they may do, as an I64
	length  ssa.Value           // of the memory; None until it is needed
	extents []extent            // by stream
	spans   map[int64]ssa.Value // by step, its product with the count
	// faults is negative if any test since the last branch has failed. Blocks are dear to compile.
	faults ssa.Value
}

// An extent is the part of memory that a stream covers in all of those iterations. The values are
// I64s, and None until they have been checked.
type extent struct{ start, low, high ssa.Value }

// skipIf leaves all to the scalar loop if a condition holds.
func (z *Vectorizer) skipIf(condition ssa.Value) {
	if holds, isConst := z.Scalar(condition); isConst && holds == 0 {
		return
	}
	next := z.NewBlock()
	z.Branch(condition, z.skip, next, ssa.NoHint)
	z.Block = next
}

// failIfNegative adds a test of an I64.
func (z *Vectorizer) failIfNegative(x ssa.Value) {
	if bits, isConst := z.Scalar(x); isConst && int64(bits) >= 0 {
		return
	}
	if z.faults != ssa.None {
		x = z.calc(ssa.Or, z.faults, x)
	}
	z.faults = x
}

// branchOnTests must precede all that relies on them.
func (z *Vectorizer) branchOnTests() {
	if z.faults != ssa.None {
		z.skipIf(z.calcConst(ssa.LtS, z.faults, 0))
	}
	z.faults = ssa.None
}

// emitGuard takes whether the vector loops may do the last iteration too, and the least that they can do.
func (z *Vectorizer) emitGuard(mayFinish bool, least int64) {
	z.count = z.staysFor(z.exits[0])
	for _, e := range z.exits[1:] {
		other := z.staysFor(e)
		z.count = z.pick(z.calc(ssa.LtU, other, z.count), other, z.count)
	}
	if mayFinish {
		z.count = z.calcConst(ssa.Add, z.count, 1)
	}
	z.skipIf(z.calcConst(ssa.LtU, z.count, max(least, leastElements/z.copies)))
	for i := range z.streams {
		z.checkBounds(i)
	}
	for _, h := range z.hazards {
		z.checkHazard(h)
	}
	z.branchOnTests()
	for _, e := range z.echoes {
		bitsType := integers[z.TypeOf(e.phi).Size()]
		inMemory := z.resized(z.valueAt(e.load, z.Zero(ssa.I64)), bitsType)
		z.skipIf(z.calc(ssa.Ne, inMemory, z.resized(z.Args(e.phi)[z.entry], bitsType)))
	}
}

// staysFor emits a number of iterations, below 2^32, in which an exit is sure not to be taken.
func (z *Vectorizer) staysFor(e exit) ssa.Value {
	first, limit := z.valueAt(e.counter, z.Zero(ssa.I64)), z.uniform(e.limit)
	step := z.nodes[e.counter].step
	var distance ssa.Value
	if step > 0 {
		distance = z.calc(ssa.Sub, limit, first)
	} else {
		distance = z.calc(ssa.Sub, first, limit)
	}
	if e.op != ssa.Ne {
		distance = z.pick(z.calc(e.op, first, limit), distance, z.Zero(z.TypeOf(first)))
	}
	if z.TypeOf(distance) == ssa.I64 {
		most := z.Const(ssa.I64, math.MaxUint32)
		distance = z.pick(z.calc(ssa.LtU, distance, most), distance, most)
	}
	// Each iteration that is less than the distance from the first one has not reached the limit.
	distance, step = z.resized(distance, ssa.I64), magnitude(step)
	if e.op != ssa.Ne {
		distance = z.calcConst(ssa.Add, distance, step-1)
	}
	if step&(step-1) == 0 {
		return z.calcConst(ssa.ShrU, distance, int64(bits.TrailingZeros64(uint64(step))))
	}
	return z.calcConst(ssa.DivU, distance, step)
}

// checkBounds tests, once, that a stream stays within the memory without wrapping.
func (z *Vectorizer) checkBounds(index int) {
	if z.extents[index].start != ssa.None {
		return
	}
	s := z.streams[index]
	start := z.resized(z.linearAt(ssa.I32, s.linear, z.Zero(ssa.I64)), ssa.I64)
	low, high := start, start
	if s.step != 0 {
		if z.spans[s.step] == ssa.None {
			z.spans[s.step] = z.calcConst(ssa.Mul, z.count, s.step)
		}
		beyond := z.calc(ssa.Add, start, z.spans[s.step]) // the start of the iteration after the last
		if s.step > 0 {
			high = beyond
		} else {
			low = z.calcConst(ssa.Add, beyond, -s.step)
		}
	}
	high = z.calcConst(ssa.Add, high, s.size-max(s.step, 0))
	if s.least > 0 || s.step < 0 {
		z.failIfNegative(z.calcConst(ssa.Add, low, -s.least))
	}
	if end, isConst := z.Scalar(high); !isConst || end > z.options.MinLength {
		if z.length == ssa.None {
			z.length = z.options.Length(&z.Builder)
		}
		z.failIfNegative(z.calc(ssa.Sub, z.length, high))
	}
	z.extents[index] = extent{start, low, high}
}

func (z *Vectorizer) checkHazard(h hazard) {
	store, other := z.extents[h.store], z.extents[h.other]
	if !h.isByDistance {
		z.failIfNegative(z.calc(ssa.And, z.calc(ssa.Sub, store.low, other.high), z.calc(ssa.Sub, other.low, store.high)))
		return
	}
	distance := z.calc(ssa.Sub, other.start, store.start)
	aboveLow := z.calc(ssa.Sub, z.Const(ssa.I64, uint64(h.low)), distance)
	z.failIfNegative(z.calc(ssa.And, aboveLow, z.calcConst(ssa.Add, distance, -h.high)))
}
