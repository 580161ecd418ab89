package wasm

// Immediates says what follows an opcode, and so which fields of an Instr are set.
type Immediates uint8

// The forms of immediates. A name that lists index spaces lists them in the
// order of the binary format: the first index is X and the second Y.
//
// The forms that are a single index come directly after ImmNone and end with ImmElem, which the
// decoder's fast path relies on.
const (
	ImmNone Immediates = iota

	ImmLabel
	ImmFunc
	ImmType
	ImmLocal
	ImmGlobal
	ImmTable
	ImmMemory
	ImmTag
	ImmData
	ImmElem

	ImmTypeTable    // an indirect call; the text format puts the table first
	ImmElemTable    // the text format puts the table first
	ImmDataMemory   // the text format puts the memory first
	ImmTableTable   // destination, source
	ImmMemoryMemory // destination, source
	ImmTypeType     // destination, source
	ImmTypeField
	ImmTypeData
	ImmTypeElem
	ImmTypeCount // Y is a number of operands

	ImmBlock    // Block
	ImmTryTable // Block and Catches
	ImmBrTable  // Labels, and the default in X

	ImmMemArg     // Align, the memory in X and the offset in Value
	ImmMemArgLane // as ImmMemArg, and Lane
	ImmLane       // Lane
	ImmShuffle    // a byte a lane in Value and High, little-endian
	ImmFence      // a zero byte, absent from the text format

	ImmI32  // Value
	ImmI64  // Value
	ImmF32  // Value
	ImmF64  // Value
	ImmV128 // Value and High

	ImmSelect   // Type; zero stands for a list of any length but one, which is invalid
	ImmHeapType // Type, nullable; the text format gives only its heap type
	ImmCast     // Type, not nullable
	ImmCastNull // Type, nullable
	ImmBrOnCast // the label in X, From and Type
)
