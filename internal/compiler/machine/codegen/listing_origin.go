package codegen

import (
	"fmt"
	"sort"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An origin is the source of the code from its start to the next origin's. The
// allocator's moves count toward the instruction that needs them.
type origin struct {
	start mach.Mark
	pos   ssa.Pos
}

func (e *Emitter) noteOrigin(pos ssa.Pos) {
	if e.ListPositions {
		e.origins = append(e.origins, origin{e.buffer.Here(), pos})
	}
}

func (e *Emitter) noteStubOrigin(s stub) {
	switch {
	case s.inst != nil:
		e.noteOrigin(s.inst.Pos)
	case s.kind == alongEdge:
		e.noteOrigin(e.IR.Inst(s.block.Terminator()).Pos)
	default:
		e.noteOrigin(s.pos)
	}
}

// originText returns the source of the instruction at an offset, as the IR's text has it.
func (l *listing) originText(at int) (text string) {
	next := sort.Search(len(l.origins), func(i int) bool { return int(l.buffer.Offset(l.origins[i].start)) > at })
	if next == 0 {
		return ""
	}
	prefix := " @"
	for _, offset := range l.IR.Inlined.AppendOffsets(nil, l.origins[next-1].pos) {
		text = fmt.Sprint(text, prefix, offset)
		prefix = " from "
	}
	return text
}
