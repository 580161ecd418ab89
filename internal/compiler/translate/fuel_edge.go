package translate

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Every edge into a block must arrive with the same balance. The first edge that is emitted
// sets the block's balance, and costs no code. Each later edge pays the difference: before the
// terminator if that suits its first target, and otherwise in a detour of its own.
//
// The Translator's Jump, Branch and Switch hide the builder's, so that no edge escapes this.

// A detour is a block that does the accounting for one edge. It is filled last,
// since filling a block forgets the values that variables are known to have.
type detour struct {
	block, to *ssa.Block
	pos       ssa.Pos
	charge    int64 // for instructions that the edge skips
}

// balanceOf returns the balance on entry to b. It is not loaded until an edge has set it.
func (t *Translator) balanceOf(b *ssa.Block) *balance {
	for len(t.balances) <= int(b.ID) {
		t.balances = append(t.balances, balance{})
	}
	return &t.balances[b.ID]
}

// takeBalance makes current the balance of the block that has just been entered.
func (t *Translator) takeBalance() {
	if t.metered {
		t.balance = *t.balanceOf(t.Block)
		t.entered = container.Extended(t.entered, len(t.balances))
		t.entered[t.Block.ID] = true
	}
}

// payFor loads the variable, and makes the debt equal that of b if b has a balance yet.
func (t *Translator) payFor(b *ssa.Block) {
	if theirs := *t.balanceOf(b); theirs.loaded {
		t.payDownTo(theirs.debt)
	} else {
		t.payDownTo(t.debt)
	}
}

// edgeTo returns the target for an edge to b: b itself if the balances agree, or else a detour.
func (t *Translator) edgeTo(b *ssa.Block) *ssa.Block {
	if theirs := t.balanceOf(b); theirs.loaded && *theirs != t.balance {
		b = t.newDetour(detour{to: b, pos: t.Pos})
	}
	*t.balanceOf(b) = t.balance
	return b
}

func (t *Translator) newDetour(d detour) *ssa.Block {
	d.block = t.NewBlock()
	t.detours = append(t.detours, d)
	t.started = append(t.started, d.block)
	return d.block
}

// pastDispatch returns the block to go to for a jump that is threaded to b.
func (t *Translator) pastDispatch(b *ssa.Block) *ssa.Block {
	if !t.metered {
		return b
	}
	return t.newDetour(detour{to: b, pos: t.Pos, charge: dispatchCharge})
}

func (t *Translator) fillDetours() {
	for _, d := range t.detours {
		t.Block = d.block
		t.Pos = d.pos
		t.vars.Enter(d.block)
		t.takeBalance()
		t.debt += d.charge
		t.Jump(d.to)
	}
}

// Jump is the builder's, with the accounting for its edge.
func (t *Translator) Jump(to *ssa.Block) {
	if t.metered {
		t.payFor(to)
		to = t.edgeTo(to)
	}
	t.Builder.Jump(to)
}

// Branch is the builder's, with the accounting for its edges.
func (t *Translator) Branch(cond ssa.Value, yes, no *ssa.Block, hint ssa.Hint) {
	if t.metered {
		t.payFor(yes)
		yes = t.edgeTo(yes)
		no = t.edgeTo(no)
	}
	t.Builder.Branch(cond, yes, no, hint)
}

// Switch is the builder's, with the accounting for its edges. It may change targets.
func (t *Translator) Switch(index ssa.Value, targets []*ssa.Block) {
	if t.metered {
		t.payDownTo(t.debt)
		edges := map[*ssa.Block]*ssa.Block{}
		for i, b := range targets {
			if edges[b] == nil {
				edges[b] = t.edgeTo(b)
			}
			targets[i] = edges[b]
		}
	}
	t.Builder.Switch(index, targets)
}
