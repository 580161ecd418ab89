package wasm

import "strconv"

// The bytes that open an opcode of several bytes.
const (
	PrefixGC     = 0xfb
	PrefixMisc   = 0xfc
	PrefixVector = 0xfd
	PrefixAtomic = 0xfe
)

// An Op is the first Op of its prefix plus its opcode. The 256 one-byte opcodes come first, and each
// prefix starts where the one before ends, so each number added here is the count of opcodes that
// the previous prefix has room for.
const (
	gcOps     = 0x100
	miscOps   = gcOps + 0x1f
	vectorOps = miscOps + 0x17
	atomicOps = vectorOps + 0x114

	// NumOps is one more than the largest Op.
	NumOps = atomicOps + 0x4f
)

// prefixStart holds the first Op of each prefix from PrefixGC on, and then the end of the last.
var prefixStart = [...]Op{gcOps, miscOps, vectorOps, atomicOps, NumOps}

// Info returns the row that describes op, which callers must not change.
func (op Op) Info() *OpInfo { return &table[op] }

// String returns op's name in the text format.
func (op Op) String() string {
	if op >= NumOps || table[op].Name == "" {
		return "Op(" + strconv.Itoa(int(op)) + ")"
	}
	return table[op].Name
}

// LookupOp returns the Op with the given encoding, if there is one. The prefix of a one-byte opcode is 0.
func LookupOp(prefix byte, opcode uint32) (Op, bool) {
	first, limit := Op(0), Op(gcOps)
	if PrefixGC <= prefix && prefix <= PrefixAtomic {
		first, limit = prefixStart[prefix-PrefixGC], prefixStart[prefix-PrefixGC+1]
	} else if prefix != 0 {
		return 0, false
	}
	if opcode >= uint32(limit-first) {
		return 0, false
	}
	op := first + Op(opcode)
	return op, table[op].Name != ""
}

// encoding is the inverse of LookupOp.
func (op Op) encoding() (prefix byte, opcode uint32) {
	for prefix := byte(PrefixAtomic); prefix >= PrefixGC; prefix-- {
		if first := prefixStart[prefix-PrefixGC]; op >= first {
			return prefix, uint32(op - first)
		}
	}
	return 0, uint32(op)
}

// Only the instructions that some Go code refers to have a constant. The rest are only rows of the
// table, found by LookupOp or by their Name.
const (
	// Control.
	OpUnreachable        Op = 0x00
	OpNop                Op = 0x01
	OpBlock              Op = 0x02
	OpLoop               Op = 0x03
	OpIf                 Op = 0x04
	OpElse               Op = 0x05
	OpTry                Op = 0x06
	OpCatch              Op = 0x07
	OpThrow              Op = 0x08
	OpRethrow            Op = 0x09
	OpThrowRef           Op = 0x0a
	OpEnd                Op = 0x0b
	OpBr                 Op = 0x0c
	OpBrIf               Op = 0x0d
	OpBrTable            Op = 0x0e
	OpReturn             Op = 0x0f
	OpCall               Op = 0x10
	OpCallIndirect       Op = 0x11
	OpReturnCall         Op = 0x12
	OpReturnCallIndirect Op = 0x13
	OpCallRef            Op = 0x14
	OpReturnCallRef      Op = 0x15
	OpDelegate           Op = 0x18
	OpCatchAll           Op = 0x19
	OpDrop               Op = 0x1a
	OpSelect             Op = 0x1b
	OpSelectTyped        Op = 0x1c
	OpTryTable           Op = 0x1f

	// Variables and tables.
	OpLocalGet  Op = 0x20
	OpLocalSet  Op = 0x21
	OpLocalTee  Op = 0x22
	OpGlobalGet Op = 0x23
	OpGlobalSet Op = 0x24
	OpTableGet  Op = 0x25
	OpTableSet  Op = 0x26

	// Memory.
	OpMemorySize Op = 0x3f
	OpMemoryGrow Op = 0x40

	// Numbers.
	OpI32Const Op = 0x41
	OpI64Const Op = 0x42
	OpF32Const Op = 0x43
	OpF64Const Op = 0x44
	OpI32Eqz   Op = 0x45
	OpI64Eqz   Op = 0x50
	OpI32Add   Op = 0x6a
	OpI32Sub   Op = 0x6b
	OpI32Mul   Op = 0x6c
	OpI64Add   Op = 0x7c
	OpI64Sub   Op = 0x7d
	OpI64Mul   Op = 0x7e

	// References.
	OpRefNull      Op = 0xd0
	OpRefIsNull    Op = 0xd1
	OpRefFunc      Op = 0xd2
	OpRefEq        Op = 0xd3
	OpRefAsNonNull Op = 0xd4
	OpBrOnNull     Op = 0xd5
	OpBrOnNonNull  Op = 0xd6

	// Aggregates and casts.
	OpStructNew        Op = gcOps + 0x00
	OpStructNewDefault Op = gcOps + 0x01
	OpStructGet        Op = gcOps + 0x02
	OpStructGetS       Op = gcOps + 0x03
	OpStructGetU       Op = gcOps + 0x04
	OpStructSet        Op = gcOps + 0x05
	OpArrayNew         Op = gcOps + 0x06
	OpArrayNewDefault  Op = gcOps + 0x07
	OpArrayNewFixed    Op = gcOps + 0x08
	OpArrayNewData     Op = gcOps + 0x09
	OpArrayNewElem     Op = gcOps + 0x0a
	OpArrayGet         Op = gcOps + 0x0b
	OpArrayGetS        Op = gcOps + 0x0c
	OpArrayGetU        Op = gcOps + 0x0d
	OpArraySet         Op = gcOps + 0x0e
	OpArrayLen         Op = gcOps + 0x0f
	OpArrayFill        Op = gcOps + 0x10
	OpArrayCopy        Op = gcOps + 0x11
	OpArrayInitData    Op = gcOps + 0x12
	OpArrayInitElem    Op = gcOps + 0x13
	OpRefTest          Op = gcOps + 0x14
	OpRefTestNull      Op = gcOps + 0x15
	OpRefCast          Op = gcOps + 0x16
	OpRefCastNull      Op = gcOps + 0x17
	OpBrOnCast         Op = gcOps + 0x18
	OpBrOnCastFail     Op = gcOps + 0x19
	OpAnyConvertExtern Op = gcOps + 0x1a
	OpExternConvertAny Op = gcOps + 0x1b
	OpRefI31           Op = gcOps + 0x1c
	OpI31GetS          Op = gcOps + 0x1d
	OpI31GetU          Op = gcOps + 0x1e

	// Bulk operations.
	OpMemoryInit Op = miscOps + 0x08
	OpDataDrop   Op = miscOps + 0x09
	OpMemoryCopy Op = miscOps + 0x0a
	OpMemoryFill Op = miscOps + 0x0b
	OpTableInit  Op = miscOps + 0x0c
	OpElemDrop   Op = miscOps + 0x0d
	OpTableCopy  Op = miscOps + 0x0e
	OpTableGrow  Op = miscOps + 0x0f
	OpTableSize  Op = miscOps + 0x10
	OpTableFill  Op = miscOps + 0x11

	// Wide arithmetic.
	OpI64Add128   Op = miscOps + 0x13
	OpI64Sub128   Op = miscOps + 0x14
	OpI64MulWideS Op = miscOps + 0x15
	OpI64MulWideU Op = miscOps + 0x16

	// Atomics.
	OpMemoryAtomicNotify Op = atomicOps + 0x00
	OpMemoryAtomicWait32 Op = atomicOps + 0x01
	OpMemoryAtomicWait64 Op = atomicOps + 0x02
	OpAtomicFence        Op = atomicOps + 0x03

	// Vectors.
	OpV128Const    Op = vectorOps + 0x0c
	OpI8x16Shuffle Op = vectorOps + 0x0d
)
