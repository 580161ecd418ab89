package vectorize

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A body is what the loop does, in terms of nodes.
type body struct {
	// nodeOf has the node of each value that the loop defines, and is none for all others.
	nodeOf   []id
	marked   []ssa.Value // those values
	accesses []access
	exits    []exit
	echoes   []echo
	reports  []ssa.Value // stores of counters; see isReport
	// runs has, for each block of the loop, the condition under which an iteration runs it, or none if each does.
	runs []id
}

// These stand in nodeOf for a node that is not known yet.
const (
	unread  id = -1
	reading id = -2
)

// An access is a load or a store of the scalar loop.
type access struct {
	linear         // its address, with the instruction's offset added
	wrapped  int64 // the part of that offset which is added in 32 bits
	shape    ssa.Type
	stored   id        // none for a load
	value    ssa.Value // the instruction; None for an echo
	position int       // of that in the loop
	root     int       // for a store, the access of the root that stands for it
	stream   int
}

// An exit is a way out of the loop. It is not taken while "counter op limit" holds.
type exit struct {
	from           *ssa.Block // nil for a trap
	edge           int
	op             ssa.Op
	counter, limit id
}

// An echo is a phi that keeps what the iteration before has loaded. It counts as a load too, and the
// guard sees to it that its first value is what memory holds.
type echo struct {
	phi  ssa.Value
	load id
}

func (z *Vectorizer) isInside(v ssa.Value) bool { return int(v) < len(z.nodeOf) && z.nodeOf[v] != none }

// read fills in the body.
func (z *Vectorizer) read() {
	z.resetGraph()
	z.copies = 1
	z.accesses, z.exits, z.echoes, z.runs = z.accesses[:0], z.exits[:0], z.echoes[:0], z.runs[:0]
	z.reports = z.reports[:0]
	z.markValues()
	furthest := z.header().ID // of the blocks that those so far lead to
	for _, b := range z.blocks {
		z.runs = append(z.runs, none)
		if furthest > b.ID {
			z.runs[len(z.runs)-1] = z.anyEdgeInto(b)
		}
		z.readBlock(b, z.runs[len(z.runs)-1])
		for _, e := range b.Succs {
			if z.contains(e.Block) {
				furthest = max(furthest, e.Block.ID)
			}
		}
		if z.refused {
			return
		}
	}
	z.require(len(z.exits) > 0)
}

// markValues forgets the values of the loop before, and marks those of this one.
func (z *Vectorizer) markValues() {
	for _, v := range z.marked {
		z.nodeOf[v] = none
	}
	z.marked = z.marked[:0]
	for _, b := range z.blocks {
		z.marked = append(z.marked, b.Insts...)
	}
	for _, v := range z.marked {
		z.nodeOf[v] = unread
	}
}

func (z *Vectorizer) readBlock(b *ssa.Block, runs id) {
	for _, v := range b.Insts {
		switch inst := *z.Inst(v); {
		case z.refused:
			return
		case inst.Op == ssa.Jump:
		case inst.Op == ssa.Branch:
			z.readBranch(b, runs)
		case inst.Op == ssa.TrapIf:
			z.addExit(exit{}, z.negation(z.condition(z.valueNode(inst.Args[0]))), runs)
		case z.isReport(&inst):
			reported := z.valueNode(inst.Args[1])
			z.require(runs == none && z.nodes[reported].kind == counter)
			z.reports = append(z.reports, v)
		case inst.Op == ssa.Store:
			a := z.accessOf(v)
			a.stored = z.valueNode(inst.Args[1])
			z.require(runs == none && a.step != 0)
			z.accesses = append(z.accesses, a)
		case inst.Op == ssa.Phi && b != z.header():
			z.nodeOf[v] = z.joinedValue(b, v)
		case saturations[inst.Op] != ssa.Invalid:
			n := z.operationOf(inst)
			z.require(len(b.Preds) == 1 && runs != none && z.cannotTrap(n, z.branchInto(b.Preds[0])))
			n.op = saturations[n.op]
			z.nodeOf[v] = z.add(n)
		default:
			z.valueNode(v)
		}
	}
}

// valueNode returns the node of v, and reads its instruction if that has not been done.
func (z *Vectorizer) valueNode(v ssa.Value) id {
	if !z.isInside(v) {
		return z.outsideNode(v)
	}
	switch known := z.nodeOf[v]; {
	case known == reading || z.refused:
		return z.refuse()
	case known != unread:
		return known
	}
	z.nodeOf[v] = reading
	var made id
	switch inst := *z.Inst(v); {
	case inst.Op == ssa.Phi:
		made = z.headerPhi(v)
	case inst.Op == ssa.Load || inst.Op == ssa.LoadS:
		made = z.loadNode(inst, z.accessOf(v))
	case inst.Op.Has(ssa.Traps):
		made = z.refuse()
	default:
		made = z.simplified(z.operationOf(inst))
	}
	if z.refused {
		return none
	}
	z.nodeOf[v] = made
	return made
}

func (z *Vectorizer) operationOf(inst ssa.Inst) node {
	n := node{kind: operation, op: inst.Op, typ: inst.Type, shape: inst.Shape, imm: int64(inst.Imm)}
	for i, arg := range inst.Args[:inst.Op.Info().Arity] {
		n.args[i] = z.valueNode(arg)
	}
	return n
}

// outsideNode looks through the addition of a constant, so that neighbouring addresses are seen as such.
func (z *Vectorizer) outsideNode(v ssa.Value) id {
	inst := *z.Inst(v)
	if bits, ok := z.Scalar(v); ok {
		return z.number(inst.Type, int64(bits))
	}
	isSum := inst.Op == ssa.Add && inst.Type.IsInt()
	if isSum && z.Inst(inst.Args[0]).Op != ssa.Const && z.Inst(inst.Args[1]).Op == ssa.Const {
		base := z.add(node{kind: outside, typ: inst.Type, imm: int64(inst.Args[0])})
		return z.fromLinear(inst.Type, linear{base: base, offset: int64(z.Inst(inst.Args[1]).Imm)})
	}
	return z.add(node{kind: outside, typ: inst.Type, imm: int64(v)})
}

func (z *Vectorizer) accessOf(v ssa.Value) access {
	inst := *z.Inst(v)
	address, ok := z.linearOf(z.valueNode(inst.Args[0]))
	z.require(ok)
	a := access{linear: address, wrapped: address.offset, shape: inst.Shape, value: v, position: slices.Index(z.marked, v)}
	a.offset += int64(inst.Imm)
	return a
}

func (z *Vectorizer) loadNode(inst ssa.Inst, a access) id {
	z.accesses = append(z.accesses, a)
	return z.add(node{kind: load, op: inst.Op, typ: inst.Type, shape: inst.Shape, args: [3]id{a.base}, imm: a.offset, step: a.step})
}

// headerPhi returns a counter, an echo or a carried node.
func (z *Vectorizer) headerPhi(phi ssa.Value) id {
	if !slices.Contains(z.header().Insts, phi) {
		return z.refuse() // An echo's address needs a block that has not been read.
	}
	t := z.TypeOf(phi)
	first, next := z.Args(phi)[z.entry], z.Args(phi)[z.back]
	if step, ok := z.stepOf(phi, next); ok {
		l, _ := z.linearOf(z.valueNode(first))
		l.step = step
		return z.fromLinear(t, l)
	}
	op := z.Inst(next).Op
	isKept := op == ssa.Load || op == ssa.LoadS || op == ssa.Phi && slices.Contains(z.header().Insts, next)
	if !isKept || !z.isInside(next) {
		return z.add(node{kind: carried, typ: t, imm: int64(phi)})
	}
	n := z.nodes[z.valueNode(next)]
	z.require(n.kind == load && n.step != 0 && t != ssa.V128)
	earlier := linear{n.args[0], n.imm - n.step, n.step}
	made := z.loadNode(ssa.Inst{Op: n.op, Type: n.typ, Shape: n.shape}, access{linear: earlier, wrapped: earlier.offset, shape: n.shape})
	z.echoes = append(z.echoes, echo{phi, made})
	return made
}

// stepOf returns how much next exceeds phi, if it comes from that by adding constants.
func (z *Vectorizer) stepOf(phi, next ssa.Value) (step int64, ok bool) {
	for next != phi {
		inst := z.Inst(next)
		if inst.Op != ssa.Add || !z.isInside(next) {
			return 0, false
		}
		c, isConst := z.Scalar(inst.Args[1])
		if !isConst {
			return 0, false
		}
		step += int64(c)
		next = inst.Args[0]
	}
	return step, z.TypeOf(phi).IsInt()
}

// readBranch looks at the Branch that ends b.
func (z *Vectorizer) readBranch(b *ssa.Block, runs id) {
	edge := slices.IndexFunc(b.Succs, func(e ssa.Edge) bool { return !z.contains(e.Block) })
	if edge < 0 {
		return
	}
	stays := z.condition(z.valueNode(z.Inst(b.Terminator()).Args[0]))
	if edge == 0 {
		stays = z.negation(stays)
	}
	z.addExit(exit{from: b, edge: edge}, stays, runs)
}

// addExit completes e, given the condition under which it is not taken.
func (z *Vectorizer) addExit(e exit, stays, runs id) {
	test := z.nodes[stays]
	if runs != none || test.kind != operation || !test.op.IsComparison() {
		z.refuse()
		return
	}
	e.op, e.counter, e.limit = test.op, test.args[0], test.args[1]
	if z.nodes[e.counter].kind != counter {
		e.op, e.counter, e.limit = e.op.Swapped(), e.limit, e.counter
	}
	c := z.nodes[e.counter]
	rises := extremes[e.op] == ssa.MinS || extremes[e.op] == ssa.MinU
	nearsLimit := e.op == ssa.Ne || e.op != ssa.Eq && rises == (c.step > 0)
	z.require(c.kind == counter && nearsLimit && !z.facts[e.limit].varies && magnitude(c.step) <= maxStep && magnitude(c.step) > 0)
	z.exits = append(z.exits, e)
}

// maxStep bounds the steps of addresses and exits, which keeps their products with a count from overflowing.
const maxStep = 1 << 20

func magnitude(x int64) int64 { return max(x, -x) }

// branchInto returns the condition under which a block takes an edge, given by its far end. It is none
// if the block has no choice within the loop.
func (z *Vectorizer) branchInto(e ssa.Edge) id {
	from := e.Block
	if len(from.Succs) == 1 || !z.contains(from.Succs[1-e.Index].Block) {
		return none
	}
	c := z.condition(z.valueNode(z.Inst(from.Terminator()).Args[0]))
	if e.Index == 1 {
		return z.negation(c)
	}
	return c
}

// edgeRuns returns the condition under which an iteration takes an edge, or none if each does.
func (z *Vectorizer) edgeRuns(e ssa.Edge) id {
	reached, chosen := z.runs[slices.Index(z.blocks, e.Block)], z.branchInto(e)
	if reached == none || chosen == none {
		return cmp.Or(reached, chosen)
	}
	return z.plain(ssa.And, ssa.I32, reached, chosen)
}

func (z *Vectorizer) anyEdgeInto(b *ssa.Block) id {
	runs := z.edgeRuns(b.Preds[0])
	for _, e := range b.Preds[1:] {
		runs = z.plain(ssa.Or, ssa.I32, runs, z.edgeRuns(e))
	}
	z.require(z.facts[runs].isCondition)
	return runs
}

// joinedValue turns a phi of another block than the header into choices.
func (z *Vectorizer) joinedValue(b *ssa.Block, phi ssa.Value) id {
	value := z.valueNode(z.Args(phi)[0])
	for i := 1; i < len(b.Preds); i++ {
		runs := z.edgeRuns(b.Preds[i])
		z.require(z.facts[runs].isCondition)
		value = z.choice(runs, z.valueNode(z.Args(phi)[i]), value)
	}
	return value
}
