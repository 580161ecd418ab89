package codegen

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// markReturnInC records the stack map of the call i in a native object, if the call is annotated or
// references live across it.
func (e *Emitter) markReturnInC(i uint32, inst *mach.Inst) {
	record := machcode.Record{Annotation: ssa.Value(inst.Disp)}
	refs := e.StackMap(i)
	if record.Annotation == ssa.None && len(refs) == 0 {
		return
	}
	for _, slot := range refs {
		record.Refs = append(record.Refs, e.placeInC(slot))
	}
	if record.Annotation != ssa.None {
		for _, v := range e.IR.Args(record.Annotation) {
			if offset, ok := e.SlotOffsets[v]; ok {
				record.Extra = append(record.Extra, e.placeInC(mach.At(mach.Local, offset)))
			}
		}
	}
	e.AddRecord(e.buffer.Here(), record)
}

// placeInC returns a place on the stack as a stack map names it: a register and an offset.
func (e *Emitter) placeInC(loc mach.Loc) machcode.Place {
	dwarf := &e.Convention.DWARF
	offset, fromFramePointer := e.StackOffset(loc)
	switch {
	case fromFramePointer:
		return machcode.Place{Register: dwarf.FP, Offset: offset}
	case e.RecordsFromFramePointer:
		return machcode.Place{Register: dwarf.FP, Offset: offset - int32(e.Depth-Word)}
	}
	return machcode.Place{Register: dwarf.SP, Offset: offset}
}
