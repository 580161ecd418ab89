package verify

import (
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// The results of a call that may throw are defined only if it returns, so they must not be used
// in its handler, although their block dominates that. To express this, dominance is decided on
// a graph in which each block is two nodes: its body, and then its exit. The edge to a handler
// leaves from the body, and all other edges from the exit. The results of an invoked call count
// as defined in the exit.

func body(b *ssa.Block) int { return 2 * int(b.ID) }
func exit(b *ssa.Block) int { return 2*int(b.ID) + 1 }

// source returns the node from which b's outgoing edge i leaves.
func (c *checker) source(b *ssa.Block, i int32) int {
	if i == 1 && c.invokes(b) {
		return body(b)
	}
	return exit(b)
}

// uses checks that each operand in b is defined on every path to it.
func (c *checker) uses(b *ssa.Block) *Error {
	if c.dominators == nil {
		c.dominators = c.findDominators()
	}
	for i, v := range b.Insts {
		op := c.f.Inst(v).Op
		if op == ssa.Alias {
			continue
		}
		for n, written := range c.f.Args(v) {
			arg := c.resolve(written)
			node := body(b) // where the use is
			if op == ssa.Phi {
				node = c.source(b.Preds[n].Block, b.Preds[n].Index)
			}
			switch def := c.places[arg]; {
			case def.block == nil || !c.dominators.reaches(node):
				// A constant may be used anywhere, and anything may be used in unreachable code.
			case op != ssa.Phi && def.block == b && def.index >= i:
				return c.failAt(i, "operand %d is used before it is defined", n)
			case !c.dominators.dominates(body(def.block), node):
				return c.failAt(i, "operand %d is defined in %s, which does not dominate this use", n, c.label(def.block))
			case c.invoked(arg) && !c.dominators.dominates(exit(def.block), node):
				return c.failAt(i, "operand %d is a result of the call in %s, and is used after that has thrown", n, c.label(def.block))
			}
		}
	}
	return nil
}

// invoked reports whether v is a result of the call that an Invoke follows.
func (c *checker) invoked(v ssa.Value) bool {
	def := c.places[v]
	if c.f.Inst(v).Op != ssa.Result || !c.invokes(def.block) {
		return false
	}
	// Only its results and aliases lie between a call and its Invoke.
	last := len(def.block.Insts) - 2
	for c.f.Inst(def.block.Insts[last]).Op == ssa.Alias {
		last--
	}
	before := c.f.Inst(def.block.Insts[last])
	return before.Op == ssa.Result && before.Args[0] == c.f.Inst(v).Args[0]
}

// dominators holds the nodes as the blocks of a function of their own.
type dominators struct {
	nodes []*ssa.Block
	graph cfg.Graph
}

func (d *dominators) reaches(node int) bool { return !d.nodes[node].Dropped() }

func (d *dominators) dominates(a, b int) bool {
	return d.reaches(a) && d.graph.Dominates(d.nodes[a].ID, d.nodes[b].ID)
}

func (c *checker) findDominators() *dominators {
	var f ssa.Func
	d := &dominators{nodes: make([]*ssa.Block, 2*len(c.f.Blocks))}
	for i := range d.nodes {
		d.nodes[i] = f.NewBlock()
	}
	for _, b := range c.f.Blocks {
		d.nodes[body(b)].AddSucc(d.nodes[exit(b)])
		for i, e := range b.Succs {
			d.nodes[c.source(b, int32(i))].AddSucc(d.nodes[body(e.Block)])
		}
	}
	d.graph.Sort(&f)
	d.graph.FindDominators()
	return d
}
