package vectorize

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// progress is how far the vector loops have come.
type progress struct {
	left   ssa.Value   // of the guard's count
	totals []ssa.Value // by reduction, the value of its phi
}

// version puts the guard and the vector loops on the edge into the loop.
func (z *Vectorizer) version() {
	container.Double(&z.Insts)
	liveOut, mayFinish := z.findLiveOut()
	phis := slices.Clone(z.Phis(z.header()))
	resume := z.openEntry()
	z.Pos = z.Inst(z.accesses[slices.IndexFunc(z.accesses, func(a access) bool { return a.value != ssa.None })].value).Pos
	z.guard = guard{
		skip:    z.NewBlock(),
		spans:   map[int64]ssa.Value{},
		scalars: container.Zeroed(z.scalars, len(z.nodes)),
		extents: container.Zeroed(z.extents, len(z.streams)),
	}
	width, parts := z.options.Vector, z.mainParts()
	tailParts := z.partsFor(ssa.V128)
	hasTail := z.lane < ssa.V128.Size() && tailParts <= maxParts &&
		z.iterationsPerRound(ssa.V128, tailParts) < z.iterations
	least := z.iterations
	if hasTail {
		least = z.iterationsPerRound(ssa.V128, tailParts)
	}
	z.emitGuard(mayFinish, least)

	p := progress{left: z.count}
	for _, r := range z.reductions {
		p.totals = append(p.totals, z.Args(r.phi)[z.entry])
	}
	p = z.vectorLoop(width, parts, p)
	if hasTail {
		p = z.vectorLoop(ssa.V128, tailParts, p)
	}
	done := z.calc(ssa.Sub, z.count, p.left)
	if mayFinish {
		z.leaveIfFinished(liveOut, done, p)
	}
	z.resumeAt(resume, phis, done, p)
}

// openEntry cuts the edge into the loop, with an empty block at each loose end. The one that the edge
// now leads to becomes the current block. It returns the other, which leads to the header.
func (z *Vectorizer) openEntry() *ssa.Block {
	from := z.header().Preds[z.entry]
	resume := z.SplitEdge(from.Block, int(from.Index))
	z.Block = z.SplitEdge(from.Block, int(from.Index))
	z.Block.Insts, z.Block.Succs = z.Block.Insts[:0], z.Block.Succs[:0]
	resume.Insts, resume.Preds = resume.Insts[:0], resume.Preds[:0]
	return resume
}

// resumeAt has the scalar loop go on after so many iterations, or from the start if the guard has failed.
func (z *Vectorizer) resumeAt(resume *ssa.Block, phis []ssa.Value, done ssa.Value, p progress) {
	values := make([]ssa.Value, len(phis))
	for i, phi := range phis {
		if r := slices.IndexFunc(z.reductions, func(r reduction) bool { return r.phi == phi }); r >= 0 {
			values[i] = p.totals[r]
		} else {
			values[i] = z.valueAt(z.nodeOf[phi], done) // An echo reads where an iteration that is done has read.
		}
	}
	z.Jump(resume)
	z.Block = z.skip
	z.Jump(resume)
	z.Block = resume
	for i, phi := range phis {
		first := z.joined(phi, values[i], z.Args(phi)[z.entry])
		z.Args(phi)[z.entry] = first
	}
	z.End(ssa.Inst{Op: ssa.Jump})
}

// joined emits a phi with the type and the hint of another value.
func (z *Vectorizer) joined(like ssa.Value, values ...ssa.Value) ssa.Value {
	phi := ssa.Inst{Op: ssa.Phi, Type: z.TypeOf(like)}
	if z.Inst(like).Op == ssa.Phi {
		phi.Aux = z.Inst(like).Aux
	}
	return z.EmitList(phi, values...)
}

// findLiveOut returns the operands after the loop that name its values. It reports whether the vector
// loops can provide all of those, and so may do the last iteration.
func (z *Vectorizer) findLiveOut() (operands []ssa.Value, mayFinish bool) {
	if len(z.exits) != 1 || z.exits[0].from != z.latch() {
		return nil, false
	}
	mayFinish = true
	wasScanned := z.eachOutsideUse(func(operand *ssa.Value) {
		x := z.nodeOf[*operand]
		mayFinish = mayFinish && (z.nodes[x].kind == counter || z.reductionInto(x) >= 0)
		if !slices.Contains(operands, *operand) {
			operands = append(operands, *operand)
		}
	})
	return operands, wasScanned && mayFinish
}

// reductionInto returns the index of the reduction whose next value is x, or -1.
func (z *Vectorizer) reductionInto(x id) int {
	return slices.IndexFunc(z.reductions, func(r reduction) bool { return r.next == x })
}

// leaveIfFinished takes the loop's exit if the last of the iterations that are done would have.
func (z *Vectorizer) leaveIfFinished(liveOut []ssa.Value, done ssa.Value, p progress) {
	e := z.exits[0]
	after := z.SplitEdge(e.from, e.edge)
	phis := make([]ssa.Value, len(liveOut))
	for i, v := range liveOut {
		phis[i] = z.Add(ssa.Inst{Op: ssa.Phi, Type: z.TypeOf(v)})
	}
	if len(liveOut) > 0 {
		z.scans-- // This belongs to the walk that has found them.
		z.eachOutsideUse(func(operand *ssa.Value) { *operand = phis[slices.Index(liveOut, *operand)] })
	}
	last := z.calcConst(ssa.Sub, done, 1)
	stays := z.calc(e.op, z.valueAt(e.counter, last), z.uniform(e.limit))
	for i, v := range liveOut {
		var final ssa.Value
		if r := z.reductionInto(z.nodeOf[v]); r >= 0 {
			final = p.totals[r]
		} else {
			final = z.valueAt(z.nodeOf[v], last)
		}
		z.SetArgs(phis[i], []ssa.Value{v, final})
	}
	next := z.NewBlock()
	z.Branch(stays, next, after, ssa.NoHint)
	after.Insts = slices.Insert(after.Insts, 0, phis...)
	z.Block = next
}
