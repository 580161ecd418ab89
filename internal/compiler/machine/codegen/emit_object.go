package codegen

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// markReturnInC records where the call i of a native object returns to, if it has a stack map.
func (e *Emitter) markReturnInC(i uint32, inst *mach.Inst) {
	sp, fp := e.Convention.DWARF.SP, e.Convention.DWARF.FP
	place := func(loc mach.Loc) machcode.Place {
		offset, fromFramePointer := e.StackOffset(loc)
		if e.RecordsFromFramePointer && !fromFramePointer {
			offset, fromFramePointer = offset-int32(e.Depth-Word), true
		}
		if fromFramePointer {
			return machcode.Place{Register: fp, Offset: offset}
		}
		return machcode.Place{Register: sp, Offset: offset}
	}
	record := machcode.Record{Annotation: ssa.Value(inst.Disp)}
	for _, slot := range e.StackMap(i) {
		record.Refs = append(record.Refs, place(slot))
	}
	if record.Annotation != ssa.None {
		for _, v := range e.IR.Args(record.Annotation) {
			if offset, ok := e.SlotOffsets[v]; ok {
				record.Extra = append(record.Extra, place(mach.At(mach.Local, offset)))
			}
		}
	} else if len(record.Refs) == 0 {
		return
	}
	e.AddRecord(e.buffer.Here(), record)
}
