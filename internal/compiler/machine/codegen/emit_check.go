package codegen

import (
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/layout"
)

// StackCheck reports whether a prologue must compare the stack pointer with
// layout.StackLimit, and how many bytes it must take off first.
func (e *Emitter) StackCheck() (bytes uint32, needed bool) {
	if !e.Checked {
		return 0, false
	}
	if size := e.framedDepth - e.bareDepth; size > layout.SmallFrame {
		return size, true
	}
	return 0, slices.ContainsFunc(e.Insts, func(inst mach.Inst) bool { return inst.Op == OpCall })
}
