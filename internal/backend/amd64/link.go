package amd64

import (
	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/object"
)

// Patch makes the instruction that ends at the given offset refer to target.
func Patch(code []byte, end, target uint32) { x86.Relative32(code[end-4:], int32(target-end)) }

// EmitTrapStub appends the code of object.TrapStub to p.
func EmitTrapStub(p *object.Piece) {
	var a x86.Assembler
	request(&a, x86.Jmp, object.NewRequest(ir.Trap, ir.Void))
	p.Code, p.Events = a.Finish(p.Code, x86.Pad), object.AppendEvents(p.Events, nil)
}
