package x86

import "github.com/tamarack/tamarack/internal/compiler/machine/mach"

// The general registers, then the vector registers, in the order of their encodings.
const (
	RAX mach.Reg = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	X0
	X1
	X2
	X3
	X4
	X5
	X6
	X7
	X8
	X9
	X10
	X11
	X12
	X13
	X14
	X15

	// K1 is the mask register that comparisons of ZMM registers write.
	K1 mach.Reg = 1
	// NoReg stands for a base or an index that an address does not have.
	NoReg mach.Reg = 0x40
	// RIP as a base makes an address relative to the end of the instruction.
	RIP mach.Reg = 0x80
)

// An RM is the operand that may be a register or memory.
type RM struct {
	Base, Index mach.Reg
	Scale       uint8 // the index is shifted left by this much
	Direct      bool  // the operand is Base itself
	// Wraps says that the address is computed in 32 bits, and then added to the base of GS.
	Wraps bool
	Disp  int32
}

// Direct returns a register as an RM.
func Direct(r mach.Reg) RM { return RM{Base: r, Index: NoReg, Direct: true} }

// At returns the memory at a distance from a register.
func At(base mach.Reg, disp int32) RM { return RM{Base: base, Index: NoReg, Disp: disp} }

// A Cond is a condition on the flags, numbered as in the encodings.
type Cond uint8

// The conditions.
const (
	Overflow Cond = iota
	NoOverflow
	Below
	AboveEqual
	Equal
	NotEqual
	BelowEqual
	Above
	Sign
	NoSign
	Parity
	NoParity
	Less
	GreaterEqual
	LessEqual
	Greater
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }
