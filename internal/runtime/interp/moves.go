package interp

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A mover puts in order moves that are meant to happen at once.
type mover struct {
	moves []move
	spare uint32   // the last slot, which holds nothing
	reads []uint32 // by slot, how many moves that are not yet made read it
	fills []*move  // by slot, the move to it that is not yet made
}

type move struct {
	to   uint32
	from operand
}

func (m *mover) resetMoves(spare uint32) {
	m.spare, m.reads, m.fills = spare, container.Zeroed(m.reads, int(spare+1)), container.Zeroed(m.fills, int(spare+1))
}

func (m *mover) addMove(to uint32, from operand) {
	if from.slot != to {
		m.moves = append(m.moves, move{to, from})
	}
}

func (m *mover) appendMoves(code []instr, pos ssa.Pos) []instr {
	for i, move := range m.moves {
		m.reads[move.from.slot]++
		m.fills[move.to] = &m.moves[i]
	}
	// Filling a slot that nothing reads any more may free the slot that it reads.
	chain := func(to uint32) {
		for m.fills[to] != nil && m.reads[to] == 0 {
			from := m.fills[to].from
			code = append(code, instr{opcode: opMove, d: to, b: from.slot, imm: from.imm, pos: pos})
			m.fills[to], to = nil, from.slot
			m.reads[to]--
		}
	}
	for _, move := range m.moves {
		chain(move.to)
	}
	// Only cycles are left.
	for i := range m.moves {
		if move := &m.moves[i]; m.fills[move.to] != nil {
			saved := move.from.slot
			code = append(code, instr{opcode: opMove, d: m.spare, b: saved, pos: pos})
			move.from.slot, m.reads[m.spare], m.reads[saved] = m.spare, 1, 0
			chain(saved)
		}
	}
	return code
}
