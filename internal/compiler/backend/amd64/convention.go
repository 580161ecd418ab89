package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
)

// Registers with a fixed purpose.
const (
	contextReg = x86.R15 // the running instance's context
	memoryReg  = x86.R14 // the base of its memory 0
	// calleeReg holds the address of an indirect call's target or record, or the
	// request of a call to Go.
	calleeReg  = x86.RAX
	scratchReg = x86.X15
)

var argumentRegs = [...][]mach.Reg{
	mach.Integer: {x86.RDI, x86.RSI, x86.RDX, x86.RCX, x86.R8, x86.R9},
	mach.Vector:  {x86.X0, x86.X1, x86.X2, x86.X3, x86.X4, x86.X5, x86.X6, x86.X7},
}

// Convention is the calling convention of guest code. The stack pointer is only
// kept a multiple of eight, and nothing lives below it: a signal may push there.
var Convention = mach.Convention{
	Allocatable: [...]mach.RegSet{
		mach.Integer: 0xffff &^ mach.SetOf(x86.RSP, contextReg, memoryReg),
		mach.Vector:  0xffff << x86.X0 &^ scratchReg.Set(),
	},
	CalleeSaved: mach.SetOf(x86.RBX, x86.RBP, x86.R10, x86.R11, x86.R12, x86.R13),
	Args:        argumentRegs,
	Results:     argumentRegs,
	Scratch:     [...]mach.Loc{mach.Vector: scratchReg.Loc()},
}

// SystemV is the calling convention of C. Nothing is pinned, and RBP is a frame
// pointer.
var SystemV = mach.Convention{
	Allocatable: [...]mach.RegSet{
		mach.Integer: 0xffff &^ mach.SetOf(x86.RSP, x86.RBP),
		mach.Vector:  Convention.Allocatable[mach.Vector],
	},
	CalleeSaved: mach.SetOf(x86.RBX, x86.R12, x86.R13, x86.R14, x86.R15),
	Args:        argumentRegs,
	Results:     [...][]mach.Reg{mach.Integer: {x86.RAX, x86.RDX}, mach.Vector: {x86.X0, x86.X1}},
	CallerPops:  true,
	Scratch:     Convention.Scratch,
	DWARF:       mach.DWARFRegisters{SP: 7, FP: 6, ReturnAddress: 16},
}

// Under SystemV a variadic callee reads the number of vector arguments from AL, so
// an indirect call's target is elsewhere.
const (
	vectorCountReg = x86.RAX
	cCalleeReg     = x86.R11
)
