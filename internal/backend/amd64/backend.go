package amd64

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
)

// A Backend compiles one function at a time, reusing its buffers. The zero Backend
// is ready for use.
type Backend struct {
	selector selector
	emitter  emitter
}

// Select fills m with the machine instructions for f, which must be lowered and
// hold no aliases. It adds temporaries to f. leavesInstance reports whether a call
// may come back from another instance, by way of a tail call.
func (b *Backend) Select(m *mach.Func, f *ir.Func, leavesInstance func(call *ir.Inst) bool) {
	b.selectFor(&Convention, m, f, leavesInstance)
}

// SelectC is Select for a function of a native object, under SystemV. It takes
// stack slots that are aligned to at most 16 bytes, and allocations in multiples of
// that. A tail call may not need more stack arguments than f has.
func (b *Backend) SelectC(m *mach.Func, f *ir.Func) {
	b.selectFor(&SystemV, m, f, func(*ir.Inst) bool { return false })
}

func (b *Backend) selectFor(convention *mach.Convention, m *mach.Func, f *ir.Func, leavesInstance func(*ir.Inst) bool) {
	m.IR, m.Convention = f, convention
	m.Graph.Analyze(f)
	b.selector.Func, b.selector.f, b.selector.leavesInstance = m, f, leavesInstance
	b.selector.selectFunc()
}
