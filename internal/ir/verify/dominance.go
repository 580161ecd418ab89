package verify

import (
	"slices"

	"github.com/tamarack/tamarack/internal/ir"
)

// Dominance is decided on a graph in which each block is two nodes: its body,
// and the start of its outgoing edges. The edge to a handler leaves from the
// body instead, and the results of an invoked call are defined in the second
// node, so that they dominate nothing that the handler leads to.

func body(b *ir.Block) int { return 2 * int(b.ID) }
func exit(b *ir.Block) int { return 2*int(b.ID) + 1 }

// source returns the node from which b's outgoing edge i leaves.
func (c *checker) source(b *ir.Block, i int32) int {
	if i == 1 && c.invokes(b) {
		return body(b)
	}
	return exit(b)
}

// uses checks that each operand in b is defined on every path to it.
func (c *checker) uses(b *ir.Block) *Error {
	if c.dominators == nil {
		c.dominators = c.findDominators()
	}
	for i, v := range b.Insts {
		op := c.f.Inst(v).Op
		if op == ir.Alias {
			continue
		}
		for n, written := range c.f.Args(v) {
			arg, node := c.resolve(written), body(b)
			if op == ir.Phi {
				node = c.source(b.Preds[n].Block, b.Preds[n].Index)
			}
			switch def := c.places[arg]; {
			case def.block == nil || !c.dominators.reaches(node):
			case op != ir.Phi && def.block == b && def.index >= i:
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
func (c *checker) invoked(v ir.Value) bool {
	def := c.places[v]
	if c.f.Inst(v).Op != ir.Result || !c.invokes(def.block) {
		return false
	}
	return !slices.ContainsFunc(def.block.Insts[def.index:], func(v ir.Value) bool { return c.f.Inst(v).Op.Has(ir.IsCall) })
}

// dominators holds the order in which a walk of the dominator tree enters and
// leaves each node, from 1. A node that cannot be reached has zeros.
type dominators struct{ entered, left []int }

func (d *dominators) reaches(node int) bool { return d.entered[node] != 0 }

func (d *dominators) dominates(a, b int) bool {
	return d.entered[a] <= d.entered[b] && d.left[b] <= d.left[a]
}

// findDominators is the iteration of Cooper, Harvey and Kennedy.
func (c *checker) findDominators() *dominators {
	n := 2 * len(c.f.Blocks)
	succs, preds := make([][]int, n), make([][]int, n)
	connect := func(from, to int) { succs[from], preds[to] = append(succs[from], to), append(preds[to], from) }
	for _, b := range c.f.Blocks {
		connect(body(b), exit(b))
		for i, e := range b.Succs {
			connect(c.source(b, int32(i)), body(e.Block))
		}
	}
	_, left, postorder := walk(succs)
	const unknown = -1
	parent := slices.Repeat([]int{unknown}, n)
	parent[0] = 0
	passed, round := make([]int, n), 0
	for changed := true; changed; {
		changed = false
		for _, node := range slices.Backward(postorder[:len(postorder)-1]) {
			common := unknown
			round++
			for _, pred := range preds[node] {
				switch {
				case parent[pred] == unknown:
				case common == unknown:
					common = pred
				default:
					common = intersect(parent, left, passed, round, common, pred)
				}
			}
			changed = changed || parent[node] != common
			parent[node] = common
		}
	}
	children := make([][]int, n)
	for _, node := range postorder[:len(postorder)-1] {
		children[parent[node]] = append(children[parent[node]], node)
	}
	d := new(dominators)
	d.entered, d.left, _ = walk(children)
	return d
}

// intersect returns the nearest common ancestor. What was passed in this round is
// known to lie below a, which keeps a join of many edges linear.
func intersect(parent, left, passed []int, round, a, b int) int {
	for a != b && passed[b] != round {
		if left[a] < left[b] {
			passed[a], a = round, parent[a]
		} else {
			passed[b], b = round, parent[b]
		}
	}
	return a
}

// walk searches a graph depth first from node 0.
func walk(succs [][]int) (entered, left, postorder []int) {
	entered, left = make([]int, len(succs)), make([]int, len(succs))
	taken := make([]int, len(succs))
	count := 1
	entered[0] = count
	for stack := []int{0}; len(stack) > 0; {
		node := stack[len(stack)-1]
		if taken[node] == len(succs[node]) {
			stack, postorder = stack[:len(stack)-1], append(postorder, node)
			left[node] = len(postorder)
			continue
		}
		next := succs[node][taken[node]]
		if taken[node]++; entered[next] == 0 {
			count++
			entered[next], stack = count, append(stack, next)
		}
	}
	return entered, left, postorder
}
