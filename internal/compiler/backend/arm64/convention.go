package arm64

import (
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// Registers with a fixed purpose. No code touches X18, which some systems reserve, or X28, where
// Go's signal handler finds the goroutine. Guest code leaves the frame pointer alone too, so the
// runtime has a register through which to resume it at any instruction.
const (
	contextReg mach.Reg = 27 // the running instance's context
	memoryReg  mach.Reg = 26 // the base of its memory 0
	// calleeReg holds the address of an indirect call's target or record, or the
	// request of a call to Go.
	calleeReg mach.Reg = 9
	// The registers from firstBaseReg to IP0 hold sums that addresses share: see emit_address.go.
	firstBaseReg  mach.Reg = 15
	scratchReg             = a64.IP1
	scratchVector          = a64.V0 + 31
)

// span returns the registers from first to last.
func span(first, last mach.Reg) mach.RegSet { return (last.Set()<<1 - 1) &^ (first.Set() - 1) }

var argumentRegs = [...][]mach.Reg{
	mach.Integer: slices.Collect(span(0, 7).All),
	mach.Vector:  slices.Collect(span(a64.V0, a64.V0+7).All),
}

// Convention is the calling convention of guest code. The stack pointer is a
// multiple of 16, and nothing lives below it: the runtime may write there.
var Convention = mach.Convention{
	Allocatable: [...]mach.RegSet{
		mach.Integer: span(0, firstBaseReg-1) | span(19, 25),
		mach.Vector:  span(a64.V0, scratchVector-1),
	},
	CalleeSaved: span(12, 14) | span(19, 25),
	Args:        argumentRegs,
	Results:     argumentRegs,
	AlignsStack: true,
	Scratch:     [...]mach.Loc{mach.Integer: scratchReg.Loc(), mach.Vector: scratchVector.Loc()},
}

// AAPCS64 is the calling convention of C. Nothing is pinned. V8 to V15 go unused,
// since a call keeps only half of each.
var AAPCS64 = mach.Convention{
	Allocatable: [...]mach.RegSet{
		mach.Integer: span(0, firstBaseReg-1) | span(19, 27),
		mach.Vector:  Convention.Allocatable[mach.Vector] &^ span(a64.V0+8, a64.V0+15),
	},
	CalleeSaved: span(19, 27),
	Args:        argumentRegs,
	Results:     [...][]mach.Reg{mach.Integer: {0, 1}, mach.Vector: {a64.V0, a64.V0 + 1}},
	CallerPops:  true,
	AlignsStack: true,
	Scratch:     Convention.Scratch,
	DWARF:       mach.DWARFRegisters{SP: uint16(a64.SP), FP: uint16(a64.FP), ReturnAddress: uint16(a64.LR)},
}
