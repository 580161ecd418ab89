package wasm

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// In the second half of the back end, the function is a graph of wasm code. The graph is still
// made of the blocks of the ssa.Func, so that package cfg can sort and analyze it. But each block
// keeps only its terminator, and the Pos of that is the index of the node that holds its code.

// A node is the wasm code of a block. The code of a Branch or a Switch leaves the condition or
// the index on the stack. That of a block without successors ends in its own return or trap.
type node struct {
	code []instr
	// param is the type of a value that the block takes on the stack, or Void. If there is one,
	// all the block's predecessors end in a Jump, and come before it.
	param ssa.Type
	rank  int32  // for mergeTails, the ID of the block, or of the last one that it was cut from
	live  uint64 // for dropDeadStores, the colours that are live on entry
	placement
}

type flow struct {
	nodes   []node
	instrs  container.Arena[instr] // the code of the nodes
	scratch []instr
}

func (b *Backend) node(block *ssa.Block) *node { return &b.nodes[b.f.Insts[block.Insts[0]].Pos] }

func (b *Backend) terminator(block *ssa.Block) *ssa.Inst { return b.f.Inst(block.Insts[0]) }

// jumps reports whether a block ends in an unconditional jump.
func (b *Backend) jumps(block *ssa.Block) bool { return b.terminator(block).Op == ssa.Jump }

// attach gives a node to a block that has only a terminator. It may move the other nodes.
func (b *Backend) attach(block *ssa.Block, code ...instr) {
	b.terminator(block).Pos = ssa.Pos(len(b.nodes))
	b.nodes = append(b.nodes, node{code: b.instrs.Copy(code)})
}

// newBlock returns a block that has no edges yet.
func (b *Backend) newBlock(terminator ssa.Op, code ...instr) *ssa.Block {
	block := b.f.NewBlock()
	block.Insts = append(block.Insts, b.f.Add(ssa.Inst{Op: terminator}))
	b.attach(block, code...)
	return block
}

// redirect makes a block's outgoing edge i lead to another block.
func (b *Backend) redirect(from *ssa.Block, i int32, to *ssa.Block) {
	b.f.RemovePred(from.Succs[i].Block, from.Succs[i].Index)
	from.Succs[i] = ssa.Edge{Block: to, Index: int32(len(to.Preds))}
	to.Preds = append(to.Preds, ssa.Edge{Block: from, Index: i})
}

// cutSuccs removes a block's outgoing edges, and gives it another kind of terminator.
func (b *Backend) cutSuccs(block *ssa.Block, terminator ssa.Op) {
	for i := range block.Succs {
		b.f.RemovePred(block.Succs[i].Block, block.Succs[i].Index)
	}
	block.Succs = block.Succs[:0]
	b.terminator(block).Op = terminator
}

// concat returns new code for a node: first as it is, then second through the peephole optimizer.
func (b *Backend) concat(first []instr, second ...instr) []instr {
	b.scratch = append(b.scratch[:0], first...)
	b.scratch = b.peepholeAll(b.scratch, second)
	return b.instrs.Copy(b.scratch)
}
