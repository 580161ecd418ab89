package amd64

import (
	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
	"github.com/tamarack/tamarack/internal/object"
)

// DWARF's numbers for the registers that frames are addressed from.
const dwarfRBP, dwarfRSP = 6, 7

// callC makes a call under SystemV, and records its stack map if it has one.
func (e *emitter) callC(i uint32, inst *mach.Inst) {
	e.transfer(inst, x86.CallRelative, x86.Call)
	record := object.Record{Annotation: ir.Value(inst.Disp), Dynamic: e.dynamic}
	for _, slot := range e.StackMap(i) {
		record.Refs = append(record.Refs, e.place(slot))
	}
	if record.Annotation != ir.None {
		for _, v := range e.IR.Args(record.Annotation) {
			if offset, ok := e.slotOffsets[v]; ok {
				record.Extra = append(record.Extra, e.place(mach.At(mach.Local, offset)))
			}
		}
	} else if len(record.Refs) == 0 {
		return
	}
	e.AddRecord(e.Here(), record)
}

func (e *emitter) place(loc mach.Loc) object.Place {
	at := e.stackAddress(loc)
	if at.Base == x86.RBP {
		return object.Place{Register: dwarfRBP, Offset: at.Disp}
	}
	return object.Place{Register: dwarfRSP, Offset: at.Disp}
}
