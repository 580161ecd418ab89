package arm64

import (
	"bufio"
	"cmp"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Options say which arm64 to compile for.
type Options struct {
	// LSE admits the atomic instructions of ARMv8.1, in place of loops.
	LSE bool
	// Reach, if set, shortens the range of branches and calls, so that tests meet veneers.
	Reach int32
}

// Target is any arm64 processor, and TargetLSE one with the Large System Extensions.
var (
	Target    = NewTarget(Options{})
	TargetLSE = func() *codegen.Target {
		t := NewTarget(Options{LSE: true})
		t.Baseline = Target
		return t
	}()
)

// NewTarget returns the target for some options.
func NewTarget(options Options) *codegen.Target {
	features := "arm64"
	reach := cmp.Or(options.Reach, a64.JumpReach)
	if options.LSE {
		features += "+lse"
	}
	branches := a64.NewBranches(reach)
	return &codegen.Target{
		Arch: "arm64", Features: features, Vector: ssa.V128, Convention: &Convention,
		NewBackend: func() codegen.Backend {
			b := new(Backend)
			b.selector.lse = options.LSE
			b.emitter.Branches = branches
			b.emitter.OnLabel = b.emitter.startLabel
			b.emitter.RecordsFromFramePointer = true
			return b
		},
		FuncAlign: funcAlign, Reach: uint32(reach), AppendVeneer: a64.AppendVeneer, Patch: a64.Patch,
		EmitTrapStub: emitTrapStub, EmitStubs: emitStubs, StubSize: stubSize, StubJumpSize: stubJumpSize,
	}
}

// Backend implements codegen.Backend.
type Backend struct {
	selector selector
	emitter  emitter
}

// Select implements codegen.Backend.
func (b *Backend) Select(m *mach.Func, f *ssa.Func, leavesInstance func(call *ssa.Inst) bool) {
	b.selector.run(&Convention, m, f, leavesInstance)
}

// SelectC implements codegen.Backend, under AAPCS64.
func (b *Backend) SelectC(m *mach.Func, f *ssa.Func) {
	b.selector.run(&AAPCS64, m, f, nil)
}

// Emit implements codegen.Backend.
func (b *Backend) Emit(p *machcode.Piece) {
	e := &b.emitter
	e.Begin(e, &e.Buffer, &b.selector.Selector)
	e.resetAddresses()
	e.planFrame(b.selector.calls)
	e.AddEvent(e.Here(), machcode.Event{Kind: machcode.Depth, Value: machcode.InLinkRegister})
	framedDepth := e.savedSize() + e.localSize - word // the link register is the highest saved one
	e.Run(p, machcode.InLinkRegister, framedDepth, a64.Pad)
	if e.InC { // LLVM counts the link register in the frame
		p.FrameSize += word
	}
}

// List implements codegen.Backend.
func (b *Backend) List(w *bufio.Writer, p *machcode.Piece, name func(machcode.Symbol) string) {
	b.emitter.List(a64.Disassemble, w, p, name)
}
