package tir

import (
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// An exit is where a block's terminator leads.
type exit struct {
	block   *ssa.Block
	targets []target
}

type target struct {
	label token
	hint  ssa.Hint // as it would be if this were the first successor
}

// A phi has its operands in the order of its labels until the edges exist.
type phi struct {
	block  *ssa.Block
	value  ssa.Value
	name   token
	labels []token
}

// targets reads the labels of a terminator.
func (p *parser) targets(op ssa.Op, afterOperand bool) (targets []target) {
	least := 0
	switch op {
	case ssa.Jump, ssa.Switch:
		least = 1
	case ssa.Branch, ssa.Invoke:
		least = 2
	}
	mayHint := p.module == nil || op == ssa.Branch || op == ssa.Switch
	for len(targets) < least || op == ssa.Switch && p.is(",") {
		if afterOperand || len(targets) > 0 {
			p.require(",")
		}
		t := target{label: p.expect(word, "a label")}
		if hint := slices.Index(hints[:], p.token.text); hint > 0 {
			if !mayHint {
				p.failAt(p.token, "only one label of a branch or switch can be %v", p.token)
			}
			t.hint = ssa.Hint(hint)
			mayHint = false
			p.next()
		}
		targets = append(targets, t)
	}
	return targets
}

func (p *parser) blockAt(label token) *ssa.Block {
	b := p.labels[label.text]
	if b == nil {
		p.failAt(label, "the label %v is not defined", label)
	}
	return b
}

// connect makes the function's edges, and puts the operands of its phis in their order.
func (p *parser) connect() {
	for _, e := range p.exits {
		if p.f.Inst(e.block.Terminator()).Op == ssa.Switch {
			p.connectSwitch(e)
			continue
		}
		for i, t := range e.targets {
			e.block.AddSucc(p.blockAt(t.label))
			switch {
			case t.hint == ssa.NoHint:
			case i == 0:
				e.block.Hint = t.hint
			case t.hint == ssa.FirstLikely: // the second is likely
				e.block.Hint = ssa.FirstCold
			default:
				e.block.Hint = ssa.FirstLikely
			}
		}
	}
	for _, phi := range p.phis {
		p.orderOperands(phi)
	}
}

// connectSwitch makes one edge to each distinct target. One that has a hint comes first.
func (p *parser) connectSwitch(e exit) {
	indices := map[*ssa.Block]uint32{}
	successor := func(t target) uint32 {
		to := p.blockAt(t.label)
		if _, known := indices[to]; !known {
			indices[to] = uint32(len(e.block.Succs))
			e.block.AddSucc(to)
		}
		return indices[to]
	}
	for _, t := range e.targets {
		if t.hint != ssa.NoHint {
			e.block.Hint = t.hint
			successor(t)
		}
	}
	cases := make([]uint32, len(e.targets))
	for i, t := range e.targets {
		cases[i] = successor(t)
	}
	p.f.SetCases(e.block.Terminator(), cases)
}

// orderOperands gives each edge into a phi's block the next operand that has
// the label of the edge's source.
func (p *parser) orderOperands(phi phi) {
	edges := map[*ssa.Block][]int{} // by source, the indices of those that have no operand yet
	for i, e := range phi.block.Preds {
		edges[e.Block] = append(edges[e.Block], i)
	}
	ordered := make([]ssa.Value, len(phi.block.Preds))
	for i, label := range phi.labels {
		from := p.blockAt(label)
		if len(edges[from]) == 0 {
			p.failAt(label, "no edge from %v to this block is left for this operand", label)
		}
		edge := edges[from][0]
		edges[from] = edges[from][1:]
		ordered[edge] = p.f.Args(phi.value)[i]
	}
	if i := slices.Index(ordered, ssa.None); i >= 0 {
		source := "the entry block, which needs a label"
		for label, b := range p.labels {
			if b == phi.block.Preds[i].Block {
				source = token{kind: word, text: label}.String()
			}
		}
		p.failAt(phi.name, "the phi has no operand for the edge from %s", source)
	}
	p.f.SetArgs(phi.value, ordered)
}
