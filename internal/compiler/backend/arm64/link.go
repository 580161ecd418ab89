package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// emitTrapStub appends the code of machcode.TrapStub to p.
func emitTrapStub(p *machcode.Piece) {
	var a a64.Assembler
	request(&a, a64.Br, uint64(machcode.NewRequest(ssa.Trap, ssa.Void)))
	p.Code = append(p.Code, a.Bytes...)
	p.Events = machcode.AppendEvents(p.Events, []machcode.Event{{Kind: machcode.Depth, Value: machcode.InLinkRegister}})
}

// The sizes of a lazy function's stub, and of the jump that starts it.
const stubSize, stubJumpSize = 8 * a64.WordSize, 3 * a64.WordSize

// emitStubs appends to p the stubs that machcode.Plan describes, for count functions from the index
// first on. Each jumps through its slot, in the pages before the stubs. Until the function is
// compiled, that leads to the rest of the stub, which asks the runtime to compile it.
func emitStubs(p *machcode.Piece, first uint32, count int) {
	var a a64.Assembler
	slots := -machcode.PagesFor(word * count)
	for i := range count {
		slot := int32(slots + word*i)
		a.Put(a64.Adrp.Of(8) | a64.D(a64.IP0) | a64.Page(int32(len(a.Bytes)), slot))
		a.Put(a64.Ldr.At(8, a64.IP0, a64.IP0, slot&(codegen.PageSize-1)))
		a.Put(a64.Br.Of(8) | a64.N(a64.IP0))
		request(&a, a64.Br, ^(uint64(first) + uint64(i)))
		a.Bytes = a64.Pad(a.Bytes, stubSize*(i+1)-len(a.Bytes))
	}
	p.Code = append(p.Code, a.Bytes...)
	p.Events = machcode.AppendEvents(p.Events, []machcode.Event{{Kind: machcode.Depth, Value: machcode.UnknownDepth}})
}

// request calls the runtime, or jumps to it, with a request in calleeReg.
func request(a *a64.Assembler, transfer a64.Op, what uint64) {
	a.MoveConst(calleeReg, what)
	a.Put(a64.Ldr.At(8, a64.IP0, contextReg, layout.HostEntry))
	a.Put(transfer.Of(8) | a64.N(a64.IP0))
}
