package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// tidyFlow removes empty blocks and branches with only one target, merges each block with a
// successor that only it leads to, and leaves the blocks sorted.
func (b *Backend) tidyFlow() {
	f := b.f
	b.graph.Sort(f)
	for _, block := range slices.Backward(f.Blocks) {
		b.tidyTerminator(block)
	}
	b.graph.Sort(f)
	for _, block := range f.Blocks {
		if wasMerged := block.ID != 0 && len(block.Preds) == 0; !wasMerged {
			b.mergeChain(block)
		}
	}
	b.graph.Sort(f)
}

func (b *Backend) tidyTerminator(block *ssa.Block) {
	for i, e := range block.Succs {
		if to := b.skipEmpty(e.Block); to != e.Block {
			b.redirect(block, int32(i), to)
		}
	}
	oneTarget := false
	switch b.terminator(block).Op {
	case ssa.Branch:
		oneTarget = block.Succs[0].Block == block.Succs[1].Block
	case ssa.Switch:
		b.tidySwitch(block)
		oneTarget = len(block.Succs) == 1
	}
	if oneTarget {
		to := block.Succs[0].Block
		b.cutSuccs(block, ssa.Jump)
		block.AddSucc(to)
		n := b.node(block)
		n.code = b.concat(n.code, instr{op: wasm.OpDrop})
	}
	if b.jumps(block) {
		b.copyExit(block)
	}
}

// skipEmpty follows jumps through empty blocks. It stops after a few, since they may form a cycle.
func (b *Backend) skipEmpty(block *ssa.Block) *ssa.Block {
	const maxSkipped = 8
	for i := 0; i < maxSkipped && b.jumps(block) && len(b.node(block).code) == 0; i++ {
		block = block.Succs[0].Block
	}
	return block
}

// tidySwitch rebuilds a Switch's table and edges, as setSwitch makes them.
func (b *Backend) tidySwitch(block *ssa.Block) {
	b.targets = b.targets[:0]
	for _, i := range b.f.Cases(block.Insts[0]) {
		b.targets = append(b.targets, block.Succs[i].Block)
	}
	b.cutSuccs(block, ssa.Switch)
	b.setSwitch(block, b.targets)
}

// setSwitch gives a table to a Switch that has no successors. The last target is the default.
// There will be one edge to each target, and no trailing cases that the default would serve.
func (b *Backend) setSwitch(block *ssa.Block, targets []*ssa.Block) {
	for n := len(targets); n > 1 && targets[n-1] == targets[n-2]; n-- {
		targets = targets[:n-1]
	}
	b.cases = container.Sized(b.cases, len(targets))
	for i, to := range targets {
		// An edge that this loop has added is the last of its target's.
		hasEdge := len(to.Preds) > 0 && to.Preds[len(to.Preds)-1].Block == block
		if !hasEdge {
			block.AddSucc(to)
		}
		b.cases[i] = uint32(to.Preds[len(to.Preds)-1].Index)
	}
	b.f.SetCases(block.Insts[0], b.cases)
}

// copyExit replaces a jump to a block that only leaves the function with a copy of that block,
// if the copy takes one byte.
func (b *Backend) copyExit(block *ssa.Block) {
	to := block.Succs[0].Block
	if len(to.Succs) > 0 {
		return
	}
	n := b.node(block)
	code, exit := n.code, b.node(to).code
	// A result that is set only to be returned can stay on the stack.
	returnsLocal := len(exit) == 2 && exit[0].op == wasm.OpLocalGet && exit[1].op == wasm.OpReturn
	if last := len(code) - 1; returnsLocal && last >= 0 {
		if code[last].op == wasm.OpLocalSet && code[last].x == exit[0].x {
			code, exit = code[:last], exit[1:]
		}
	}
	if len(exit) == 1 && exit[0].size() == 1 {
		n.code = b.concat(code, exit...)
		b.cutSuccs(block, ssa.Return)
	}
}

// mergeChain appends its successor to a block, for as long as nothing else leads to that.
func (b *Backend) mergeChain(block *ssa.Block) {
	canMerge := func() bool { return b.jumps(block) && len(block.Succs[0].Block.Preds) == 1 }
	if !canMerge() {
		return
	}
	n := b.node(block)
	terminator := b.terminator(block)
	nodeIndex := terminator.Pos
	b.scratch = append(b.scratch[:0], n.code...)
	for canMerge() {
		next := block.Succs[0].Block
		b.scratch = b.peepholeAll(b.scratch, b.node(next).code)
		b.cutSuccs(block, ssa.Jump)
		next.MoveSuccs(block)
		*terminator = *b.terminator(next)
		terminator.Pos = nodeIndex
	}
	n.code = b.instrs.Copy(b.scratch)
}
