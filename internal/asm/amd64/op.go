package amd64

// An Op is one encoding of an instruction.
type Op uint16

// The encodings.
const (
	// Moves. A name that ends in To writes its RM, and one in Imm takes an immediate.
	Mov Op = iota
	MovTo
	MovImm
	MovRegImm
	Movzx8
	Movzx16
	Movsx8
	Movsx16
	Movsx32
	Lea
	Xchg
	Cmov
	Set
	Push
	Pop

	// Arithmetic.
	Add
	AddTo
	AddImm
	Or
	OrTo
	OrImm
	Adc
	Sbb
	And
	AndTo
	AndImm
	Sub
	SubTo
	SubImm
	Xor
	XorTo
	XorImm
	Cmp
	CmpTo
	CmpImm
	Test
	TestImm
	Not
	Neg
	Mul
	Div
	Idiv
	ImulWide
	Imul
	ImulImm
	Cdq
	RolImm
	RorImm
	ShlImm
	ShrImm
	SarImm
	RolCL
	RorCL
	Bswap
	Popcnt
	Tzcnt
	Lzcnt
	Andn
	Shlx
	Shrx
	Sarx
	Rorx

	// Atomics.
	LockXadd
	LockCmpxchg
	LockAdd
	LockOr
	LockAnd
	LockSub
	LockXor
	LockOrImm

	// Control. The immediate of a relative one is its distance.
	CallRelative
	JmpRelative
	Call
	Jmp

	// Moves and comparisons in vector registers. Size 8 makes Vmovd move 64 bits.
	Vmovups
	VmovupsTo
	Vmovaps
	Vmovss
	VmovssTo
	Vmovsd
	VmovsdTo
	Vxorps
	Vpcmpeqd
	Vucomiss
	Vucomisd
	Vmovd
	VmovdTo

	NumOps
)
