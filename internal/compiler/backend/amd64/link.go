package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// patch makes the instruction that ends at the given offset refer to target.
func patch(code []byte, end, target uint32) { x86.Relative32(code[end-4:], int32(target-end)) }

// emitTrapStub appends the code of machcode.TrapStub to p.
func emitTrapStub(p *machcode.Piece) {
	var a x86.Assembler
	request(&a, x86.Jmp, machcode.NewRequest(ssa.Trap, ssa.Void))
	p.Code = a.Finish(p.Code, x86.Pad)
	p.Events = machcode.AppendEvents(p.Events, nil)
}

// The sizes of a lazy function's stub, and of the jump that starts it.
const stubSize, stubJumpSize = 32, 6

// emitStubs appends to p the stubs that machcode.Plan describes, for count functions from the index
// first on. Each jumps through its slot, in the pages before the stubs. Until the function is
// compiled, that leads to the rest of the stub, which asks the runtime to compile it.
func emitStubs(p *machcode.Piece, first uint32, count int) {
	var a x86.Assembler
	slots := -machcode.PagesFor(word * count)
	for i := range count {
		slot := slots + word*i
		endOfJump := len(a.Bytes) + stubJumpSize
		a.Emit(x86.Inst{Op: x86.Jmp, RM: x86.At(x86.RIP, int32(slot-endOfJump))})
		a.MoveConst(calleeReg, ^(uint64(first) + uint64(i)))
		a.Emit(x86.Inst{Op: x86.Jmp, RM: x86.At(contextReg, layout.HostEntry)})
		padding := stubSize*(i+1) - len(a.Bytes)
		a.Bytes = append(a.Bytes, make([]byte, padding)...)
	}
	p.Code = append(p.Code, a.Bytes...)
	p.Events = machcode.AppendEvents(p.Events, []machcode.Event{{Kind: machcode.Depth, Value: machcode.UnknownDepth}})
}
