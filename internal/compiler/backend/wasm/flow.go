package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// buildFlow starts the second half of the back end. It gives each block a node with its code,
// in which locals are named by colour, and turns the moves into code.
func (b *Backend) buildFlow() {
	b.nodes = b.nodes[:0]
	b.instrs.Reset()
	early := b.early
	for _, block := range b.f.Blocks {
		early = b.buildNode(block, early)
	}
	for rest := b.edgeMoves; len(rest) > 0; {
		n := 1
		for n < len(rest) && compareEdges(rest[0], rest[n]) == 0 {
			n++
		}
		b.scratch = b.appendParallel(b.scratch[:0], rest[:n])
		onEdge := b.f.SplitEdge(b.f.Blocks[rest[0].block], int(rest[0].succ))
		b.attach(onEdge, b.scratch...)
		rest = rest[n:]
	}
}

// buildNode replaces a block's instructions with a node. It takes the early moves of this and
// all later blocks, and returns those of the later ones.
func (b *Backend) buildNode(block *ssa.Block, early []earlyMove) []earlyMove {
	id := block.ID
	code := b.scratch[:0]
	for i := b.codeOf[id].first; i < b.codeOf[id].limit; i++ {
		in := b.code[i]
		// These moves copy the value that in is about to write to its own local.
		for len(early) > 0 && early[0].position == b.positionOf(id, i)+1 {
			code = b.peephole(code, tee(b.colourOf(early[0].class)).on(in.below))
			early = early[1:]
		}
		if in.namesLocal() {
			in.x = uint32(b.colourOf(b.values[in.x].class))
		}
		code = b.peephole(code, in)
	}

	// The moves at the end go before the last step of a condition, so that it can still be negated.
	var test []instr
	if len(block.Succs) == 2 && b.negationCost(code) <= 0 {
		test = []instr{container.Pop(&code)}
	}
	terminator := b.f.Inst(block.Terminator())
	for len(early) > 0 && early[0].position < b.endOf(id) {
		code = b.appendMove(code, early[0].class, early[0].source, terminator.Op == ssa.Jump)
		early = early[1:]
	}
	b.scratch = append(code, test...)

	if terminator.Op == ssa.Invoke {
		terminator.Op = ssa.Branch // on the condition that selectInvoke has made
	}
	block.Insts = append(block.Insts[:0], block.Terminator())
	b.attach(block, b.scratch...)
	return early
}

// readSource returns the instruction that pushes the source of a move to a class.
func (b *Backend) readSource(source ssa.Value, class int32) instr {
	switch {
	case b.values[source].typ == untypedNull:
		return null(b.classes[class].typ)
	case b.isLiteral(source):
		return b.constant(source)
	}
	return get(b.colourOf(b.values[source].class))
}

func (b *Backend) appendMove(code []instr, class int32, source ssa.Value, onEmptyStack bool) []instr {
	read := b.readSource(source, class)
	write := set(b.colourOf(class))
	if onEmptyStack {
		read.below = emptyStack
		write.below = holding(b.f.TypeOf(source))
	}
	code = b.peephole(code, read)
	return b.peephole(code, write)
}

// appendParallel appends, to empty code, moves that must act as if made at once. If one might
// overwrite the source of another, it pushes all the sources before it sets any local.
func (b *Backend) appendParallel(code []instr, moves []move) []instr {
	if !b.mayInterfere(moves) {
		for _, m := range moves {
			code = b.appendMove(code, m.class, m.source, true)
		}
		return code
	}
	for _, m := range moves {
		code = append(code, b.readSource(m.source, m.class))
	}
	code[0].below = emptyStack
	for _, m := range slices.Backward(moves) {
		code = b.peephole(code, set(b.colourOf(m.class)))
	}
	return code
}

// mayInterfere reports whether a move may write the local that a later one reads.
func (b *Backend) mayInterfere(moves []move) bool {
	const maxCompared = 16 // The comparison is quadratic.
	if len(moves) > maxCompared {
		return true
	}
	for i, m := range moves {
		readOfTarget := get(b.colourOf(m.class))
		for _, later := range moves[i+1:] {
			if b.readSource(later.source, later.class) == readOfTarget {
				return true
			}
		}
	}
	return false
}
