package a64

import "github.com/tamarack/tamarack/internal/compiler/machine/mach"

// A Word is an instruction, or some of its fields.
type Word uint32

// The registers that have names. Xn is n, and Vn is V0 + n.
const (
	FP mach.Reg = 29
	LR mach.Reg = 30
	// Which of these two a field means depends on the instruction.
	SP, ZR mach.Reg = 31, 31
	V0     mach.Reg = 32
)

// IsVector reports whether r is a vector register.
func IsVector(r mach.Reg) bool { return r >= V0 }

// D is the field of the result, or of the register that is stored.
func D(r mach.Reg) Word { return Word(r & 31) }

// D returns the number in w's field D, which does not tell general from vector registers.
func (w Word) D() mach.Reg { return mach.Reg(w & 31) }

// N is the field of the first source, or of the base of an address.
func N(r mach.Reg) Word { return D(r) << 5 }

// M is the field of the second source.
func M(r mach.Reg) Word { return D(r) << 16 }

// A is the field of the addend, or of the second register of a pair.
func A(r mach.Reg) Word { return D(r) << 10 }

// A Cond is a condition of the flags.
type Cond uint8

// The conditions. Unordered floats set the flags as for NE, HS, VS, HI and LT.
const (
	EQ Cond = iota
	NE
	HS
	LO
	MI
	PL
	VS
	VC
	HI
	LS
	GE
	LT
	GT
	LE
)

// Not returns the condition that holds when c does not.
func (c Cond) Not() Cond { return c ^ 1 }

// When is the condition of a select or a conditional comparison.
func When(c Cond) Word { return Word(c) << 12 }

// Otherwise is the field of a conditional comparison that gives the flags when its condition fails.
// It chooses flags for which c holds.
func Otherwise(c Cond) Word {
	const n, z, carry, v = 8, 4, 2, 1
	return [...]Word{EQ: z, HS: carry, MI: n, VS: v, HI: carry, LT: n, LE: z}[c]
}

// Small is the immediate of a conditional comparison, below 32.
func Small(x uint64) Word { return Word(x) << 16 }

// A Shift is applied to the second source.
type Shift uint8

// The shifts. Only logical instructions rotate.
const (
	LSL Shift = iota
	LSR
	ASR
	ROR
)

// By returns the fields for a count.
func (s Shift) By(count uint64) Word { return Word(s)<<22 | Word(count)<<10 }

// An Extend is applied to the second source, or to an index.
type Extend uint8

// The extensions.
const (
	UXTB Extend = iota
	UXTH
	UXTW
	UXTX
	SXTB
	SXTH
	SXTW
)

// MaxExtendShift bounds the shift that may follow an extension.
const MaxExtendShift = 4

// By returns the fields for the extension, and then a shift to the left.
func (e Extend) By(count uint64) Word { return Word(e)<<13 | Word(count)<<10 }

// Halfword is the immediate of a wide move: the 16 bits of x from bit at on.
func Halfword(x uint64, at int) Word { return Word(at/16)<<21 | Word(uint16(x>>at))<<5 }

// Bitfield is the immediate of Ubfm, Sbfm and Bfm. They take the source's bits up to highest, and
// rotate them to the right.
func Bitfield(rotation, highest uint64) Word { return Word(rotation)<<16 | Word(highest)<<10 }

// Lowest is the bit from which Extr takes its result.
func Lowest(bit uint64) Word { return Word(bit) << 10 }

// Precision is the size of the float in a conversion.
func Precision(size int) Word { return sizings[precise].bits[size] }

// Lane names one of the lanes of a size.
func Lane(index, size int) Word { return Word(2*index*size) << 16 }

// FromLane names the source of VinsLane, or with size 1 the start of Vext.
func FromLane(index, size int) Word { return Word(index*size) << 11 }

// LaneInMemory names the lane of Ld1 or St1.
func LaneInMemory(index, size int) Word { return Word(index*size)>>3<<30 | Word(index*size)&7<<10 }

// Left is the count of a shift of lanes to the left.
func Left(count uint64) Word { return Word(count) << 16 }

// Right is the count, which is not zero, of a shift of lanes of a size to the right.
func Right(count uint64, size int) Word { return Left(8*uint64(size) - count) }
