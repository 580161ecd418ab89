package vectorize

import "github.com/tamarack/tamarack/internal/ssa"

// An id names a node. A node's operands have lower ids than it.
type id int32

// none is no node. As the base of a counter or an address, it stands for zero.
const none id = 0

type kind uint8

const (
	constant  kind = iota // the scalar imm
	outside               // the ssa.Value imm, which the loop does not define
	carried               // the phi imm
	counter               // args[0] + imm + step*iteration, where args[0] is uniform
	load                  // op, at the address that such a counter gives, but with no wrapping
	operation             // op on args; imm is that of the instruction
)

// A node is an expression. A load reads what memory holds when a round begins, and the guard sees to it
// that the scalar loop would read the same.
type node struct {
	kind       kind
	op         ssa.Op
	typ, shape ssa.Type
	args       [3]id
	imm, step  int64
}

// facts are what follows from a node's operands.
type facts struct {
	interval
	varies      bool
	isCondition bool // it is a comparison, or a combination of those
	carrier     id   // the carried node that it depends on, if any
}

// maxNodes bounds the nodes of one loop, those that were only tried included.
const maxNodes = 8 * maxInsts

// A graph holds the nodes of one loop.
type graph struct {
	nodes []node
	facts []facts
	ids   map[node]id
}

func (g *graph) resetGraph() {
	g.nodes = append(g.nodes[:0], node{typ: ssa.I32})
	g.facts = append(g.facts[:0], facts{})
	if len(g.ids) > maxInsts/4 || g.ids == nil { // Clearing takes as long as the map has ever been.
		g.ids = map[node]id{}
	}
	clear(g.ids)
}

// add returns the id of n.
func (z *Vectorizer) add(n node) id {
	isCommutative := n.kind == operation && n.op.Has(ssa.Commutative)
	if isCommutative && z.rank(n.args[0]) > z.rank(n.args[1]) {
		n.args[0], n.args[1] = n.args[1], n.args[0]
	}
	if known, ok := z.ids[n]; ok {
		return known
	}
	if z.refused || len(z.nodes) == maxNodes {
		return z.refuse()
	}
	made := id(len(z.nodes))
	f := facts{interval: z.intervalOf(&n), varies: n.step != 0 || n.kind == carried}
	if n.kind == carried {
		f.carrier = made
	}
	for _, arg := range n.args {
		of := &z.facts[arg]
		f.varies = f.varies || of.varies
		if of.carrier != none {
			z.require(f.carrier == none || f.carrier == of.carrier)
			f.carrier = of.carrier
		}
	}
	if n.kind == operation && n.typ == ssa.I32 {
		combines := n.op == ssa.And || n.op == ssa.Or || n.op == ssa.Xor
		f.isCondition = n.op.IsComparison() || combines && z.facts[n.args[0]].isCondition && z.facts[n.args[1]].isCondition
	}
	z.nodes = append(z.nodes, n)
	z.facts = append(z.facts, f)
	z.ids[n] = made
	return made
}

// rank orders the operands of a commutative operation. A constant is last.
func (z *Vectorizer) rank(x id) id {
	if z.nodes[x].kind == constant {
		return x + maxNodes
	}
	return x
}

// number returns a constant. That of an integer type is kept sign-extended.
func (z *Vectorizer) number(t ssa.Type, x int64) id {
	return z.add(node{kind: constant, typ: t, imm: t.Signed(uint64(x))})
}

// numberOf returns the value of x, and whether x is a constant.
func (z *Vectorizer) numberOf(x id) (int64, bool) {
	n := &z.nodes[x]
	return n.imm, n.kind == constant
}

// is returns the operands of x, and whether it is the operation op.
func (z *Vectorizer) is(x id, op ssa.Op) (first, second id, ok bool) {
	n := &z.nodes[x]
	return n.args[0], n.args[1], n.kind == operation && n.op == op
}

// withNumber matches x against "operand op constant".
func (z *Vectorizer) withNumber(x id, op ssa.Op) (operand id, c int64, ok bool) {
	operand, second, isOp := z.is(x, op)
	c, isConst := z.numberOf(second)
	return operand, c, isOp && isConst
}

// binary returns arithmetic on, or a comparison of, two scalars of one type.
func (z *Vectorizer) binary(op ssa.Op, x, y id) id {
	t := z.nodes[x].typ
	n := node{kind: operation, op: op, typ: t, shape: t, args: [3]id{x, y}}
	if op.IsComparison() {
		n.typ = ssa.I32
	}
	return z.simplified(n)
}

func (z *Vectorizer) binaryNumber(op ssa.Op, x id, c int64) id {
	return z.binary(op, x, z.number(z.nodes[x].typ, c))
}

// unary returns an operation or a conversion that gives a t.
func (z *Vectorizer) unary(op ssa.Op, t ssa.Type, x id) id {
	return z.simplified(node{kind: operation, op: op, typ: t, shape: t, args: [3]id{x}})
}

// rewrite returns x with each load and counter below it replaced by what leaf makes of it. The
// results so far are in done, by id, which must cover x.
func (z *Vectorizer) rewrite(x id, done []id, leaf func(node) id) id {
	if !z.facts[x].varies {
		return x
	}
	if done[x] != none {
		return done[x]
	}
	n := z.nodes[x]
	if n.kind != operation {
		done[x] = leaf(n)
		return done[x]
	}
	for i, arg := range n.args {
		n.args[i] = z.rewrite(arg, done, leaf)
	}
	done[x] = z.add(n)
	return done[x]
}
