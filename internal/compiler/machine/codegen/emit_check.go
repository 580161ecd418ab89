package codegen

import (
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/layout"
)

// StackCheck reports whether a prologue must compare the stack pointer with
// layout.StackFloor, and how many bytes above that it needs.
func (e *Emitter) StackCheck() (bytes uint32, needed bool) {
	if !e.Checked {
		return 0, false
	}
	if size := e.framedDepth - e.bareDepth; size > layout.SmallFrame {
		return size, true
	}
	return 0, slices.ContainsFunc(e.Insts, func(inst mach.Inst) bool { return inst.Op == OpCall })
}

// LeastStackOffset returns the least offset in its region that the stack pointer may have
// before a frame of so many bytes. For a frame that no region holds, no offset is that large.
func LeastStackOffset(bytes uint32) uint32 {
	return layout.StackFloor + min(bytes, layout.StackRegion)
}
