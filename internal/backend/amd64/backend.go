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
	m.IR, m.Convention = f, &Convention
	m.Graph.Analyze(f)
	b.selector.Func, b.selector.f, b.selector.leavesInstance = m, f, leavesInstance
	b.selector.selectFunc()
}
