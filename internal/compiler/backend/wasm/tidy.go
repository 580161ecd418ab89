package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// tidyFlow takes out empty blocks and needless choices, joins each block to a
// successor that only it leads to, and sorts the blocks.
func (b *Backend) tidyFlow() {
	f := b.f
	b.graph.Sort(f)
	for _, block := range slices.Backward(f.Blocks) {
		for i, e := range block.Succs {
			if to := b.skipEmpty(e.Block); to != e.Block {
				b.redirect(block, int32(i), to)
			}
		}
		if b.exit(block).Op == ssa.Switch {
			b.tidySwitch(block)
		}
		if exit := b.exit(block).Op; exit == ssa.Branch && block.Succs[0].Block == block.Succs[1].Block || exit == ssa.Switch && len(block.Succs) == 1 {
			to, n := block.Succs[0].Block, b.node(block)
			b.cutSuccs(block, ssa.Jump)
			block.AddSucc(to)
			n.code = b.join(n.code, instr{op: wasm.OpDrop})
		}
		if b.jumps(block) {
			b.copyExit(block)
		}
	}
	b.graph.Sort(f)
	for _, block := range f.Blocks {
		if block.ID == 0 || len(block.Preds) > 0 {
			b.joinChain(block)
		}
	}
	b.graph.Sort(f)
}

// skipEmpty returns the block that control really goes to. The bound ends a cycle.
func (b *Backend) skipEmpty(block *ssa.Block) *ssa.Block {
	const maxSkipped = 8
	for i := 0; i < maxSkipped && b.jumps(block) && len(b.node(block).code) == 0; i++ {
		block = block.Succs[0].Block
	}
	return block
}

// tidySwitch leaves one edge to each successor, and no last cases that the
// default would serve.
func (b *Backend) tidySwitch(block *ssa.Block) {
	b.targets = b.targets[:0]
	for _, i := range b.f.Cases(block.Insts[0]) {
		b.targets = append(b.targets, block.Succs[i].Block)
	}
	b.cutSuccs(block, ssa.Switch)
	b.setSwitch(block, b.targets)
}

// setSwitch gives a block without successors its table.
func (b *Backend) setSwitch(block *ssa.Block, targets []*ssa.Block) {
	for n := len(targets); n > 1 && targets[n-1] == targets[n-2]; n-- {
		targets = targets[:n-1]
	}
	b.cases = container.Sized(b.cases, len(targets))
	for i, to := range targets {
		if len(to.Preds) == 0 || to.Preds[len(to.Preds)-1].Block != block {
			block.AddSucc(to)
		}
		b.cases[i] = uint32(to.Preds[len(to.Preds)-1].Index)
	}
	b.f.SetCases(block.Insts[0], b.cases)
}

// copyExit ends a block as its successor does, if that is no longer than the jump.
func (b *Backend) copyExit(block *ssa.Block) {
	to := block.Succs[0].Block
	n, exit := b.node(block), b.node(to).code
	if len(to.Succs) > 0 {
		return
	}
	code := n.code
	if last := len(code) - 1; len(exit) == 2 && last >= 0 && exit[0].op == wasm.OpLocalGet && exit[1].op == wasm.OpReturn &&
		code[last].op == wasm.OpLocalSet && code[last].x == exit[0].x {
		code, exit = code[:last], exit[1:]
	}
	if len(exit) == 1 && exit[0].size() == 1 {
		n.code = b.join(code, exit...)
		b.cutSuccs(block, ssa.Return)
	}
}

func (b *Backend) joinChain(block *ssa.Block) {
	joins := func() bool { return b.jumps(block) && len(block.Succs[0].Block.Preds) == 1 }
	if !joins() {
		return
	}
	n := b.node(block)
	b.scratch = append(b.scratch[:0], n.code...)
	for joins() {
		next := block.Succs[0].Block
		b.scratch = b.appendAll(b.scratch, b.node(next).code)
		b.cutSuccs(block, ssa.Jump)
		next.MoveSuccs(block)
		exit, index := b.exit(block), b.exit(block).Pos
		*exit = *b.exit(next)
		exit.Pos = index
	}
	n.code = b.instrs.copy(b.scratch, 0)
}
