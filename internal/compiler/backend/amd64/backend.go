package amd64

import (
	"bufio"
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Target is x86-64-v3.
var Target = newTarget("amd64-v3", false)

// SegmentTarget is Target for systems that let a program set the base of GS. While guest code runs,
// that base equals memoryReg, unless memoryReg is zero. An address with a segment can be computed
// in 32 bits, so a guest's addition, which must wrap at 32 bits, can become part of it.
var SegmentTarget = newTarget("amd64-v3+gs", true)

// WithAVX512 returns one of those two for a processor that also has x86-64-v4.
func WithAVX512(baseline *codegen.Target) *codegen.Target {
	t := *baseline
	t.Features += "+avx512"
	t.Vector = ssa.V512
	t.Baseline = baseline
	return &t
}

func newTarget(features string, segment bool) *codegen.Target {
	return &codegen.Target{
		Arch: "amd64", Features: features, Vector: ssa.V256, Convention: &Convention,
		NewBackend: func() codegen.Backend {
			return &Backend{selector: selector{segment: segment}, emitter: emitter{segment: segment}}
		},
		FuncAlign: FuncAlign, Reach: math.MaxInt32, Patch: patch,
		EmitTrapStub: emitTrapStub, EmitStubs: emitStubs, StubSize: stubSize, StubJumpSize: stubJumpSize,
	}
}

// Backend implements codegen.Backend. The zero Backend is ready for use.
type Backend struct {
	selector selector
	emitter  emitter
}

// Select implements codegen.Backend.
func (b *Backend) Select(m *mach.Func, f *ssa.Func, leavesInstance func(call *ssa.Inst) bool) {
	b.selector.f = f
	b.selector.Run(&b.selector, &Convention, m, f, leavesInstance)
}

// SelectC implements codegen.Backend, under SystemV.
func (b *Backend) SelectC(m *mach.Func, f *ssa.Func) {
	b.selector.f = f
	b.selector.Run(&b.selector, &SystemV, m, f, nil)
}

// Emit implements codegen.Backend.
func (b *Backend) Emit(p *machcode.Piece) {
	e := &b.emitter
	e.Begin(e, &e.Buffer, &b.selector.Selector)
	e.zeroFlag = zeroFlag{}
	e.Run(p, 0, e.frameSize(), x86.Pad)
}

// List implements codegen.Backend.
func (b *Backend) List(w *bufio.Writer, p *machcode.Piece, name func(machcode.Symbol) string) {
	b.emitter.List(x86.Disassemble, w, p, name)
}
