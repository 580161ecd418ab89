package vectorize

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// maxParts bounds the vectors that one round has for each node.
const maxParts = 4

// A round is the body of the vector loop that is being emitted.
type round struct {
	width      ssa.Type
	parts      int64
	part       int64       // the current one
	setup      *ssa.Block  // precedes the loop, and stays open meanwhile
	done       ssa.Value   // the iterations before the loop's first
	variables  []variable  // its phis
	pointers   []ssa.Value // by stream, the phi for its lowest address in a round
	invariants map[invariant]ssa.Value
	// By id: the phi of a counter, and what the current part has computed.
	counters, vectors, masks []ssa.Value
}

// A variable is a phi of a vector loop. One that has a step grows by that in each round.
type variable struct {
	phi, first, next ssa.Value
	step             ssa.Value
	shape            ssa.Type
}

// An invariant is a vector with one scalar in each lane of a shape.
type invariant struct {
	scalar ssa.Value
	shape  ssa.Type
}

func (z *Vectorizer) lanesIn(width ssa.Type) int64 { return int64(width.Size() / z.lane) }

// partsFor returns the fewest parts that make whole iterations.
func (z *Vectorizer) partsFor(width ssa.Type) int64 {
	parts := int64(1)
	for parts*z.lanesIn(width)%z.copies != 0 {
		parts++
	}
	return parts
}

// mainParts unrolls a short body further, so that the loop's own instructions count for less.
func (z *Vectorizer) mainParts() int64 {
	const roundBytes, shortBody = 128, 24
	size := 0
	for x, demand := range z.demands {
		if demand != 0 && z.facts[x].varies {
			size++
		}
	}
	width := z.options.Vector
	parts := z.partsFor(width)
	for 2*parts <= maxParts && 2*int(parts)*width.Size() <= roundBytes && 2*int(parts)*size <= shortBody {
		parts *= 2
	}
	return parts
}

func (z *Vectorizer) iterationsPerRound(width ssa.Type, parts int64) int64 {
	return parts * z.lanesIn(width) / z.copies
}

// vectorLoop emits a loop that does as many whole rounds as are left.
func (z *Vectorizer) vectorLoop(width ssa.Type, parts int64, before progress) progress {
	iterations := z.iterationsPerRound(width, parts)
	isShort := z.calcConst(ssa.LtU, before.left, iterations)
	if holds, isConst := z.Scalar(isShort); isConst && holds != 0 {
		return before
	}
	// The uniform nodes that the loop emits are not there for what follows it.
	guardScalars := slices.Clone(z.scalars)
	z.startRound(width, parts)
	body, finish, after := z.NewBlock(), z.NewBlock(), z.NewBlock()
	z.Branch(isShort, after, z.setup, ssa.NoHint)
	z.Block = z.setup
	z.done = z.calc(ssa.Sub, z.count, before.left)

	z.Block = body
	left := z.newVariable(before.left, z.Const(ssa.I64, uint64(-iterations)), ssa.I64)
	accumulators := z.emitRound()
	z.emitReports(iterations)
	z.closeLoop(body, finish, left, iterations)

	z.Block = finish
	totals := make([]ssa.Value, len(z.reductions))
	for i := range totals {
		totals[i] = z.finishReduction(i, z.variables[accumulators[i]].next, before.totals[i])
	}
	z.Jump(after)
	z.Block = after
	result := progress{left: z.joined(before.left, before.left, z.variables[left].next)}
	for i, total := range totals {
		result.totals = append(result.totals, z.joined(total, before.totals[i], total))
	}
	z.scalars = guardScalars
	return result
}

func (z *Vectorizer) startRound(width ssa.Type, parts int64) {
	z.width, z.parts = width, parts
	z.setup = z.NewBlock()
	z.variables = z.variables[:0]
	z.pointers = container.Zeroed(z.pointers, len(z.streams))
	z.counters = container.Zeroed(z.counters, len(z.nodes))
	z.invariants = map[invariant]ssa.Value{}
}

// inSetup has emit add to the block before the loop.
func (z *Vectorizer) inSetup(emit func() ssa.Value) ssa.Value {
	current := z.Block
	z.Block = z.setup
	v := emit()
	z.Block = current
	return v
}

// newVariable returns an index in variables.
func (z *Vectorizer) newVariable(first, step ssa.Value, shape ssa.Type) int {
	phi := z.Add(ssa.Inst{Op: ssa.Phi, Type: z.TypeOf(first)})
	z.variables = append(z.variables, variable{phi: phi, first: first, next: phi, step: step, shape: shape})
	return len(z.variables) - 1
}

// emitRound returns the variable of each reduction.
func (z *Vectorizer) emitRound() (accumulators []int) {
	for i := range z.reductions {
		accumulators = append(accumulators, z.newVariable(z.identity(i), ssa.None, ssa.Void))
	}
	sums := make([]ssa.Value, len(z.reductions))
	var stores []ssa.Inst
	for z.part = range z.parts {
		z.vectors = container.Zeroed(z.vectors, len(z.nodes))
		z.masks = container.Zeroed(z.masks, len(z.nodes))
		for _, r := range z.roots {
			if r.isStore() {
				stores = z.appendStores(stores, r)
			} else {
				sums[r.reduction] = z.addTerm(sums[r.reduction], r)
			}
		}
	}
	for _, store := range stores {
		z.Emit(store)
	}
	for i, sum := range sums {
		next := z.combine(i, z.variables[accumulators[i]].phi, sum)
		z.variables[accumulators[i]].next = next
	}
	return accumulators
}

// emitReports stores what the last iteration of the round would.
func (z *Vectorizer) emitReports(iterations int64) {
	for _, v := range z.reports {
		store := *z.Inst(v)
		x := z.nodeOf[store.Args[1]]
		n := z.nodes[x]
		first := z.inSetup(func() ssa.Value { return z.valueAt(x, z.calcConst(ssa.Add, z.done, iterations-1)) })
		reported := z.newVariable(first, z.Const(n.typ, uint64(n.step*iterations)), n.typ)
		store.Args[1] = z.variables[reported].phi
		z.Emit(store)
	}
}

// closeLoop steps the variables, and ends the setup and the body.
func (z *Vectorizer) closeLoop(body, finish *ssa.Block, left int, iterations int64) {
	for i, v := range z.variables {
		if v.step != ssa.None {
			v.next = z.Emit(ssa.Inst{Op: ssa.Add, Type: z.TypeOf(v.phi), Shape: v.shape, Args: [3]ssa.Value{v.phi, v.step}})
			z.variables[i].next = v.next
		}
		z.SetArgs(v.phi, []ssa.Value{v.first, v.next})
		body.Insts = slices.Insert(body.Insts, i, v.phi)
	}
	goesOn := z.calcConst(ssa.GeU, z.variables[left].next, iterations)
	z.Block = z.setup
	z.Jump(body)
	z.Block = body
	z.Branch(goesOn, body, finish, ssa.NoHint)
}

// accessAt returns an access without its operation and types, for the current part. The offset is
// that of the first copy in the stream.
func (z *Vectorizer) accessAt(stream int, offset int64) ssa.Inst {
	s := z.streams[stream]
	iterations := z.iterationsPerRound(z.width, z.parts)
	lowest := min(0, s.step*(iterations-1)) // of a round's addresses, from its first iteration's start
	if z.pointers[stream] == ssa.None {
		first := z.inSetup(func() ssa.Value { return z.linearAt(ssa.I32, linear{s.base, s.offset + lowest, s.step}, z.done) })
		z.pointers[stream] = z.variables[z.newVariable(first, z.Const(ssa.I32, uint64(s.step*iterations)), ssa.I32)].phi
	}
	stride := s.step / z.copies
	offset += min(z.elementIn(0)*stride, z.elementIn(z.lanesIn(z.width)-1)*stride)
	offset -= s.offset + lowest
	if offset < 0 {
		panic("a vector access lies below its stream")
	}
	return ssa.Inst{Args: [3]ssa.Value{z.pointers[stream]}, Imm: uint64(offset)}
}

// elementIn returns the number within the round of the element that a lane of the current part has.
func (z *Vectorizer) elementIn(lane int64) int64 {
	lanes := z.lanesIn(z.width)
	if z.isBackward {
		lane = lanes - 1 - lane
	}
	return z.part*lanes + lane
}
