package wasm

// An Op identifies an instruction. Ops are dense, from 0 to NumOps, and an
// instruction with a one-byte opcode has that opcode as its Op.
type Op uint16

// An Instr is one decoded instruction. Its Op's Immediates say which fields are set. The others are
// not cleared, and may be left over from an earlier instruction.
type Instr struct {
	Op    Op
	Lane  uint8
	Align uint8 // binary logarithm
	// X and Y are the indices, in the order of the binary format. X is also
	// the memory of an access, the label of a branch or br_table's default.
	X, Y uint32
	// Value is an access's offset or a constant's bits, an i32 zero-extended.
	// High is the upper half of a vector constant or of a shuffle's lanes.
	Value, High uint64
	// Type is select's type, the target of a cast, or the nullable type that
	// ref.null makes. From is the source type of br_on_cast.
	Type, From ValType
	Block      BlockType
	Labels     []uint32 // of br_table, without the default
	Catches    []Catch  // of try_table
}

// A BlockType is the signature of a block: the function type Index if
// HasIndex, else no parameters and the one Result, or none if that is zero.
type BlockType struct {
	Result   ValType
	Index    uint32
	HasIndex bool
}

// A Catch is one clause of a try_table.
type Catch struct {
	All   bool // any exception, not just those of Tag
	Ref   bool // the label also receives the exception
	Tag   uint32
	Label uint32
}

// OpInfo is one row of the instruction table.
type OpInfo struct {
	Name       string // in the text format; empty for an Op that is not assigned
	Prefix     byte   // 0 for a one-byte opcode
	Opcode     uint32
	Immediates Immediates
	// Regular instructions pop Params and push Results whatever the context.
	// A memory access's first parameter is listed as I32 and has its memory's
	// index type.
	Regular         bool
	Params, Results []ValType
	Width           uint8 // bytes that a memory access touches: its natural alignment
	Lanes           uint8 // the bound of a lane immediate
	Effects         Effects
	// Needs, unless it is empty, has the features of which a module must be allowed at least one.
	Needs Features
}

// Effects are what an instruction may do besides computing its results.
type Effects uint8

// The effects of an instruction.
const (
	Loads Effects = 1 << iota
	Stores
	Traps
	Atomic
)
