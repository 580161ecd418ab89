package amd64

import (
	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/object"
)

// patch makes the instruction that ends at the given offset refer to target.
func patch(code []byte, end, target uint32) { x86.Relative32(code[end-4:], int32(target-end)) }

// emitTrapStub appends the code of object.TrapStub to p.
func emitTrapStub(p *object.Piece) {
	var a x86.Assembler
	request(&a, x86.Jmp, object.NewRequest(ir.Trap, ir.Void))
	p.Code, p.Events = a.Finish(p.Code, x86.Pad), object.AppendEvents(p.Events, nil)
}

// The sizes of a lazy function's stub, and of the jump that starts it.
const stubSize, stubJumpSize = 32, 6

// emitStubs appends to p the stubs that object.Plan describes, for count functions
// from the index first on.
func emitStubs(p *object.Piece, first uint32, count int) {
	var a x86.Assembler
	slots := -object.PagesFor(word * count)
	for i := range count {
		a.Emit(x86.Inst{Op: x86.Jmp, RM: x86.At(x86.RIP, int32(slots+word*i-len(a.Bytes)-stubJumpSize))})
		a.MoveConst(calleeReg, ^(uint64(first) + uint64(i)))
		a.Emit(x86.Inst{Op: x86.Jmp, RM: x86.At(contextReg, layout.HostEntry)})
		a.Bytes = append(a.Bytes, make([]byte, stubSize*(i+1)-len(a.Bytes))...)
	}
	p.Code = append(p.Code, a.Bytes...)
	p.Events = object.AppendEvents(p.Events, []object.Event{{Kind: object.Depth, Value: object.UnknownDepth}})
}
