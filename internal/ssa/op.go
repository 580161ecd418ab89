package ssa

// An Op is what an instruction does.
type Op uint16

// The operations. Their order means nothing, but compiled code names some by number when it
// asks Go to perform them. So adding one at the end leaves all generated code as it is.
const (
	// Values that come from nowhere else, and joins.
	Invalid Op = iota
	Const      // in no block; Imm holds the bits, or for a vector indexes Func.Vectors
	Param      // leads the entry block
	Phi        // leads its block; one operand for each predecessor, in order
	Result     // all results of a call follow it, in order
	Caught     // the exception; leads the handler block of an Invoke
	Alias      // stands for its operand, until a pass rewrites its users
	Select     // condition, value if it is not zero, value if it is

	// Comparisons. On scalars they give an I32 that is 0 or 1. Eq and Ne also take references.
	Eq
	Ne
	LtS
	LtU
	GtS
	GtU
	LeS
	LeU
	GeS
	GeU
	Lt
	Gt
	Le
	Ge

	// Arithmetic, as in the wasm instruction named by Shape and Op together.
	Add
	Mul
	And
	Or
	Xor
	Sub
	Shl
	ShrS
	ShrU
	Rotl
	Rotr
	Div
	Min
	Max
	Copysign
	DivS
	DivU
	RemS
	RemU
	Clz
	Ctz
	Popcnt
	Abs
	Neg
	Ceil
	Floor
	Trunc
	Nearest
	Sqrt
	MulHighS // the upper half of the full I64 product
	MulHighU
	ByteSwap

	// Scalar conversions. Shape is the result's type.
	WrapI64
	ExtendI32S
	ExtendI32U
	Extend8S
	Extend16S
	Extend32S
	TruncF32S
	TruncF32U
	TruncF64S
	TruncF64U
	TruncSatF32S
	TruncSatF32U
	TruncSatF64S
	TruncSatF64U
	ConvertI32S
	ConvertI32U
	ConvertI64S
	ConvertI64U
	DemoteF64
	PromoteF32
	Reinterpret

	// Vectors. A name leaves out the operands' shape, which follows from Shape.
	Shuffle // the third operand is a Const of lane numbers
	ExtractLane
	ExtractLaneS
	ExtractLaneU
	ReplaceLane
	Splat
	Not
	AnyTrue
	AllTrue
	Bitmask
	ExtaddPairwiseS
	ExtaddPairwiseU
	ExtendLowS
	ExtendLowU
	ExtendHighS
	ExtendHighU
	TruncSatS
	TruncSatU
	TruncSatSZero
	TruncSatUZero
	ConvertS
	ConvertU
	ConvertLowS
	ConvertLowU
	DemoteZero
	PromoteLow
	AddSatS
	AddSatU
	MinS
	MinU
	MaxS
	MaxU
	AvgrU
	Q15mulrSatS
	ExtmulLowS
	ExtmulLowU
	ExtmulHighS
	ExtmulHighU
	DotS
	Swizzle
	Andnot
	NarrowS
	NarrowU
	SubSatS
	SubSatU
	Pmin
	Pmax
	Bitselect
	RelaxedTruncS
	RelaxedTruncU
	RelaxedTruncSZero
	RelaxedTruncUZero
	RelaxedSwizzle
	RelaxedMin
	RelaxedMax
	RelaxedQ15mulrS
	RelaxedDotS
	RelaxedMadd
	RelaxedNmadd
	RelaxedLaneselect
	RelaxedDotAddS

	// Memory accesses. The first operand is the address and Imm is added to it without
	// wrapping; Aux is the Space and Shape is what memory holds. A result that is
	// wider than Shape, a vector too, is extended with zeros.
	Load
	LoadS // extends the sign
	Store
	AtomicLoad
	AtomicStore
	AtomicAdd
	AtomicSub
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicXchg
	AtomicCmpxchg
	AtomicWait
	AtomicNotify
	AtomicFence

	// The wasm instructions of the same names, with the same operands. Aux is the
	// first index and Imm the second, in the order of the binary format.
	GlobalGet
	GlobalSet
	MemorySize
	MemoryGrow
	MemoryFill
	MemoryCopy
	MemoryInit
	DataDrop
	TableGet
	TableSet
	TableSize
	TableGrow
	TableFill
	TableCopy
	TableInit
	ElemDrop
	RefNull
	RefFunc
	RefIsNull
	RefEq
	RefAsNonNull
	RefTest
	RefCast
	RefI31
	I31GetS
	I31GetU
	AnyConvertExtern
	ExternConvertAny
	StructNew
	StructNewDefault
	StructGet
	StructGetS
	StructGetU
	StructSet
	ArrayNew
	ArrayNewDefault
	ArrayNewFixed
	ArrayNewData
	ArrayNewElem
	ArrayGet
	ArrayGetS
	ArrayGetU
	ArraySet
	ArrayLen
	ArrayFill
	ArrayCopy
	ArrayInitData
	ArrayInitElem
	RefRefine // a cast that the branch into its block has proved

	// The store's counter of fuel, an I64.
	FuelClaim // reads it, and must be used first if Go or another instance may have run
	FuelGet
	FuelSet // writes it, and then traps if it is negative

	// Exceptions. Aux is the tag.
	ExnNew
	ExnIs
	ExnGet // value number Imm of the payload

	// Calls. An indirect callee is the last operand.
	Call         // Aux is the function
	CallIndirect // Aux is the type, Imm the table
	CallRef      // Aux is the type
	CallRecord   // through the address of a layout.FuncRecord
	CallAddress  // code of the same instance
	CallRuntime  // Aux is the Op that Go performs, on Shape

	// The stack that has addresses. These give or take a Ptr.
	StackSlot  // Aux is the alignment, Imm the size
	StackAlloc // Aux is the alignment
	StackSave
	StackRestore
	StackFrame

	// For the collectors of native objects.
	StackMap   // directly precedes a call, whose record gets the id Imm and lists these operands
	KeepAlive  // makes its operand live up to here
	RefAddress // of a HostRef, valid up to the next call

	// ThreadPointer is what the address of a native object's thread-local symbol counts from.
	ThreadPointer

	// Only in portable functions. A conversion's Shape is its result's type.
	PtrSize
	WrapPtr
	ExtendPtrS
	ExtendPtrU

	// What lowering adds for native code. Addresses are I64.
	Context       // in no block; the address of the instance's context
	SymbolAddress // Aux is a machcode.Symbol
	HeapAddress   // heap base plus reference, valid up to the next safepoint
	TrapIf
	YieldIf  // lets Go run if its operand is not zero; it is no safepoint, and changes no register
	Bound    // the first operand, if it is below the second, even under speculation
	Allocate // only as the Aux of CallRuntime: that many zeroed bytes of heap

	// Terminators. One ends each block.
	Jump
	Branch // to the first successor if the I32 is not zero, else to the second
	Switch // see Func.Cases
	Invoke // follows a call and its results; the second successor handles what it throws
	Return
	Trap
	Throw // out of the function; the exception is not null
	ReturnCall
	ReturnCallIndirect
	ReturnCallRef
	ReturnCallRecord
	ReturnCallAddress

	// YieldFlag is the address of the running fiber's word at layout.YieldFlag.
	YieldFlag

	Report // tells a listener of an Event

	// What crosses the blocks of a wide vector. ConvertLowS and PromoteLow do too: their operand is
	// half as wide as a wide result. DemoteZero and TruncSatSZero go the other way.
	Repeat // a V128 in each block
	Concat // the lower and the upper half
	Half   // number Imm of the two
	// These two extend lanes of Imm bytes to those of Shape. Their operand is the narrowest vector
	// that has enough lanes.
	WidenS
	WidenU
	Truncate // undoes them; the rest of a V128 result may hold anything

	NumOps
)
