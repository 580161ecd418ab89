package codegen

import (
	"bufio"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Target is a kind of processor, as the compiler's driver and the runtime see it.
type Target struct {
	Arch string // as GOARCH has it
	// Features names the architecture with all that the code relies on.
	Features string
	// Baseline, if set, is a target that needs fewer features. Code for the two may be mixed.
	Baseline   *Target
	Vector     ssa.Type         // the widest that it has
	Convention *mach.Convention // of guest code
	NewBackend func() Backend

	FuncAlign uint32 // what every function's code is aligned to
	Reach     uint32 // how far a call can go
	// AppendVeneer appends a veneer: a jump to distance bytes from its own start. The linker
	// sends calls that exceed Reach through one.
	AppendVeneer func(code []byte, distance int32) []byte
	// Patch makes the instruction that ends at the given offset refer to target.
	// Code starts at a multiple of PageSize.
	Patch func(code []byte, end, target uint32)
	// EmitTrapStub appends the code of machcode.TrapStub to p.
	EmitTrapStub func(p *machcode.Piece)
	// EmitStubs appends to p the stubs through which lazily compiled functions are called (see
	// machcode.Plan), for count functions from the index first on.
	EmitStubs func(p *machcode.Piece, first uint32, count int)
	// StubSize is the size of each such stub, and StubJumpSize that of the jump that starts it.
	StubSize, StubJumpSize uint32
}

// PageSize is the size of the pages by which an instruction such as arm64's adrp counts.
const PageSize = 4096

// A Backend compiles one function at a time, reusing its buffers.
type Backend interface {
	// Select fills m with the machine instructions for f, which must be lowered and
	// hold no aliases. It adds temporaries to f. leavesInstance reports whether a
	// call may come back from another instance, by way of a tail call.
	Select(m *mach.Func, f *ssa.Func, leavesInstance func(call *ssa.Inst) bool)
	// SelectC is Select for a function of a native object, under the C convention. Stack slots
	// must be aligned to at most 16 bytes, and dynamic allocations be multiples of 16. A tail
	// call must not need more stack arguments than f has.
	SelectC(m *mach.Func, f *ssa.Func)
	// Emit appends to p the code and tables of the function that Select filled, once
	// its registers are allocated.
	Emit(p *machcode.Piece)
	// List prints p, which the latest Emit filled, as assembly. Errors stay in w.
	List(w *bufio.Writer, p *machcode.Piece, name func(machcode.Symbol) string)
}
