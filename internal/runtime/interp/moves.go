package interp

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A mover turns moves that must act as if made at once into a sequence. A move can be made as soon
// as no other still reads its destination. When no such move is left, the rest form cycles, and
// each cycle is broken by saving one of its slots in a spare one.
type mover struct {
	moves []move
	spare uint32 // the last slot, which holds no value
	// These two are by slot, and count only the moves not yet made. So they end up clear again.
	readers []uint32 // how many moves read it
	writer  []*move  // the move that writes it
}

type move struct {
	to   uint32
	from operand
}

func (m *mover) resetMoves(spare uint32) {
	m.spare = spare
	m.readers = container.Zeroed(m.readers, int(spare+1))
	m.writer = container.Zeroed(m.writer, int(spare+1))
}

func (m *mover) addMove(to uint32, from operand) {
	if from.slot != to {
		m.moves = append(m.moves, move{to, from})
	}
}

// appendMoves appends the code for m.moves.
func (m *mover) appendMoves(code []instr, pos ssa.Pos) []instr {
	for i, move := range m.moves {
		m.readers[move.from.slot]++
		m.writer[move.to] = &m.moves[i]
	}
	for _, move := range m.moves {
		code = m.appendChain(code, move.to, pos)
	}
	for i := range m.moves {
		move := &m.moves[i]
		if made := m.writer[move.to] == nil; made {
			continue
		}
		saved := move.from.slot
		code = append(code, instr{opcode: opMove, d: m.spare, b: saved, pos: pos})
		move.from.slot = m.spare
		m.readers[m.spare] = 1
		m.readers[saved] = 0
		code = m.appendChain(code, saved, pos)
	}
	return code
}

// appendChain makes the move to a slot if nothing reads that slot any more. That may in turn free
// the slot which the move reads, and so on.
func (m *mover) appendChain(code []instr, to uint32, pos ssa.Pos) []instr {
	for m.writer[to] != nil && m.readers[to] == 0 {
		from := m.writer[to].from
		code = append(code, instr{opcode: opMove, d: to, b: from.slot, imm: from.imm, pos: pos})
		m.writer[to] = nil
		m.readers[from.slot]--
		to = from.slot
	}
	return code
}
