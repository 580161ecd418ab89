package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// From here on the function is a graph of wasm code. It lives on in the blocks of
// the ssa.Func, for the sake of package cfg: each keeps only a terminator, whose
// Pos is the index of its node.

// A node is the code of a block. That of a Branch or Switch leaves the condition
// or index on the stack; that of a block without successors ends in its own exit.
type node struct {
	code []instr
	// param is the type of a value that it takes on the stack. Then all its
	// predecessors are jumps, and come before it.
	param ssa.Type
	rank  int32  // its place in the order, while tails are merged
	live  uint64 // on entry, of the first colours
	placement
}

type flow struct {
	nodes   []node
	instrs  pool[instr]
	scratch []instr
}

func (b *Backend) node(block *ssa.Block) *node { return &b.nodes[b.f.Insts[block.Insts[0]].Pos] }

func (b *Backend) exit(block *ssa.Block) *ssa.Inst { return b.f.Inst(block.Insts[0]) }

func (b *Backend) jumps(block *ssa.Block) bool { return b.exit(block).Op == ssa.Jump }

// attach gives a node to a block that has only a terminator.
func (b *Backend) attach(block *ssa.Block, code ...instr) *ssa.Block {
	b.exit(block).Pos = ssa.Pos(len(b.nodes))
	b.nodes = append(b.nodes, node{code: b.instrs.copy(code, 0)})
	return block
}

func (b *Backend) newBlock(exit ssa.Op, code ...instr) *ssa.Block {
	block := b.f.NewBlock()
	block.Insts = append(block.Insts, b.f.Add(ssa.Inst{Op: exit}))
	return b.attach(block, code...)
}

// redirect makes a block's outgoing edge i lead elsewhere.
func (b *Backend) redirect(from *ssa.Block, i int32, to *ssa.Block) {
	b.f.RemovePred(from.Succs[i].Block, from.Succs[i].Index)
	from.Succs[i] = ssa.Edge{Block: to, Index: int32(len(to.Preds))}
	to.Preds = append(to.Preds, ssa.Edge{Block: from, Index: i})
}

// cutSuccs removes a block's outgoing edges, and gives it another kind of exit.
func (b *Backend) cutSuccs(block *ssa.Block, exit ssa.Op) {
	for i := range block.Succs {
		b.f.RemovePred(block.Succs[i].Block, block.Succs[i].Index)
	}
	block.Succs, b.exit(block).Op = block.Succs[:0], exit
}

// join returns the code of two parts as one.
func (b *Backend) join(first []instr, second ...instr) []instr {
	b.scratch = b.appendAll(append(b.scratch[:0], first...), second)
	return b.instrs.copy(b.scratch, 0)
}

// buildFlow names locals by colour, and turns the moves into code.
func (b *Backend) buildFlow() {
	f, early := b.f, b.early
	b.nodes = b.nodes[:0]
	b.instrs.reset()
	for _, block := range f.Blocks {
		code, id := b.scratch[:0], block.ID
		for i := b.codeOf[id].first; i < b.codeOf[id].limit; i++ {
			in := b.code[i]
			for ; len(early) > 0 && early[0].position == b.positionOf(id, i)+1; early = early[1:] {
				code = b.append(code, tee(b.colourOf(early[0].class)).on(in.below))
			}
			if in.namesLocal() {
				in.x = uint32(b.colourOf(b.values[in.x].class))
			}
			code = b.append(code, in)
		}
		// Moves go below the last step of a condition, so that it can still be negated.
		var test []instr
		if last := len(code) - 1; len(block.Succs) == 2 && b.negationCost(code) <= 0 {
			code, test = code[:last], []instr{code[last]}
		}
		for ; len(early) > 0 && early[0].position < b.endOf(id); early = early[1:] {
			code = b.appendMove(code, early[0].class, early[0].source, len(block.Succs) == 1 && f.Inst(block.Terminator()).Op == ssa.Jump)
		}
		b.scratch = append(code, test...)
		block.Insts = append(block.Insts[:0], block.Terminator())
		if exit := b.exit(block); exit.Op == ssa.Invoke {
			exit.Op = ssa.Branch
		}
		b.attach(block, b.scratch...)
	}
	for rest := b.edgeMoves; len(rest) > 0; {
		n := 1
		for n < len(rest) && compareEdges(rest[0], rest[n]) == 0 {
			n++
		}
		b.scratch = b.appendParallel(b.scratch[:0], rest[:n])
		b.attach(f.SplitEdge(f.Blocks[rest[0].block], int(rest[0].succ)), b.scratch...)
		rest = rest[n:]
	}
}

func (b *Backend) fetch(source ssa.Value, class int32) instr {
	switch {
	case b.values[source].typ == untypedNull:
		return null(b.classes[class].typ)
	case b.isLiteral(source):
		return b.constant(source)
	}
	return get(b.colourOf(b.values[source].class))
}

func (b *Backend) appendMove(code []instr, class int32, source ssa.Value, onEmptyStack bool) []instr {
	from, to := b.fetch(source, class), set(b.colourOf(class))
	if onEmptyStack {
		from.below, to.below = emptyStack, holding(b.f.TypeOf(source))
	}
	return b.append(b.append(code, from), to)
}

// appendParallel appends moves that happen at once. Where one would overwrite the
// source of another, all go by way of the stack.
func (b *Backend) appendParallel(code []instr, moves []move) []instr {
	const maxCompared = 16
	overlap := len(moves) > maxCompared
	for i := 0; i < len(moves) && !overlap; i++ {
		written := get(b.colourOf(moves[i].class))
		overlap = slices.ContainsFunc(moves[i+1:], func(m move) bool { return b.fetch(m.source, m.class) == written })
	}
	for _, m := range moves {
		if overlap {
			code = append(code, b.fetch(m.source, m.class))
		} else {
			code = b.appendMove(code, m.class, m.source, true)
		}
	}
	if overlap {
		code[0].below = emptyStack
		for _, m := range slices.Backward(moves) {
			code = b.append(code, set(b.colourOf(m.class)))
		}
	}
	return code
}
