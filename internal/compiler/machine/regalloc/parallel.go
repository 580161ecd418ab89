package regalloc

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// A sequencer orders moves that are meant to happen at once, in linear time. A move is ready
// once no other still has to read its destination. Those that never get ready form cycles.
type sequencer struct {
	f     *mach.Func
	cells []cell   // registers, then slots; all zero between calls
	ready []int32  // indices of moves
	spare mach.Loc // a slot for breaking cycles, made when first needed
}

// A cell is a location that may be both read and written.
type cell struct {
	readers int32 // among the moves not yet made
	writer  int32 // the index of such a move, plus one
}

func (s *sequencer) reset(f *mach.Func) {
	s.f = f
	s.spare = 0
	s.cells = container.Zeroed(s.cells, mach.MaxRegs+int(f.SlotBytes/8))
}

// cell returns nil for constants, which are never written, and for the places of
// stack arguments, which are never read.
func (s *sequencer) cell(loc mach.Loc) *cell {
	switch loc.Kind() {
	case mach.Register:
		return &s.cells[loc.Reg()]
	case mach.Slot:
		return &s.cells[mach.MaxRegs+loc.Index()/8]
	}
	return nil
}

// sequence appends moves, no two with one destination, to the function's moves.
func (s *sequencer) sequence(moves []mach.Move) {
	for _, m := range moves {
		if from := s.cell(m.From); from != nil && m.From != m.To {
			from.readers++
		}
	}
	s.ready = s.ready[:0]
	for i, m := range moves {
		to := s.cell(m.To)
		switch {
		case m.From == m.To:
			// There is nothing to do.
		case to != nil && to.readers > 0:
			to.writer = int32(i) + 1
		default:
			s.ready = append(s.ready, int32(i))
		}
	}
	for next := 0; next < len(s.ready); next++ {
		m := moves[s.ready[next]]
		s.f.Moves = append(s.f.Moves, m)
		from := s.cell(m.From)
		if from == nil {
			continue
		}
		from.readers--
		if from.readers == 0 && from.writer != 0 {
			s.ready = append(s.ready, from.writer-1)
			from.writer = 0
		}
	}
	for _, m := range moves {
		if to := s.cell(m.To); to != nil && to.writer != 0 {
			s.breakCycle(moves, m.To)
		}
	}
}

// breakCycle makes the moves of the cycle through start. It keeps start's value in a scratch
// register or a spare slot meanwhile, or uses swaps if the target has no scratch register.
func (s *sequencer) breakCycle(moves []mach.Move, start mach.Loc) {
	s.ready = s.ready[:0]
	inRegisters := true
	for at := start; s.cell(at).writer != 0; {
		i := s.cell(at).writer - 1
		*s.cell(at) = cell{}
		s.ready = append(s.ready, i)
		inRegisters = inRegisters && at.IsReg()
		at = moves[i].From
	}
	last := moves[container.Pop(&s.ready)] // the one that reads start
	temporary := s.f.Convention.Scratch[mach.ClassOf(last.Type)]
	if !inRegisters {
		temporary = s.spareSlot()
	}
	swap := temporary.Kind() == mach.Nowhere
	if !swap {
		s.f.Moves = append(s.f.Moves, mach.Move{From: start, To: temporary, Type: last.Type})
	}
	for _, i := range s.ready {
		m := moves[i]
		m.Swap = swap
		s.f.Moves = append(s.f.Moves, m)
	}
	if !swap {
		s.f.Moves = append(s.f.Moves, mach.Move{From: temporary, To: last.To, Type: last.Type})
	}
}

func (s *sequencer) spareSlot() mach.Loc {
	if s.spare == 0 {
		s.spare = mach.At(mach.Slot, s.f.SlotBytes)
		s.f.SlotBytes += 16
	}
	return s.spare
}
