package wasm

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An instr is a wasm instruction in a compact form. Equal code has equal instrs, so they can be
// compared with ==.
type instr struct {
	op    wasm.Op
	lane  uint8      // a lane's number, and the flags below
	below stackShape // the operand stack before the instruction
	// x is the first index. A local is named by its ssa.Value until buildFlow, and by its colour
	// after that. A vector is an index of ssa.Func.Vectors. A list of labels or of catch clauses
	// is given by its start in structurer.labels or selection.catches.
	x uint32
	// y is the second index, a constant's bits, an offset, a type or the length of the list.
	y uint64
}

// The flags of an instr, in the bits of lane that no lane's number needs.
const (
	symbolic  uint8 = 1 << 7 // the constant or offset is a symbol's address; see withSymbol
	typeIndex uint8 = 1 << 6 // the type of this block is the function type x
	proven    uint8 = 1 << 5 // this ref.as_non_null cannot fail, and only restores a type
)

// A stackShape says whether code may be cut in two before an instruction. If the operand stack
// there holds exactly one number or vector, it is the ssa.Type of that. Else it is one of these.
type stackShape uint8

const (
	deepStack  stackShape = 0 // several values, a reference, or not known: no cut is possible
	emptyStack stackShape = 0xff
)

// numberTypes gives the wasm type of each IR type that is not a reference.
var numberTypes = [ssa.NumTypes]wasm.ValType{
	ssa.I32: wasm.I32, ssa.I64: wasm.I64, ssa.F32: wasm.F32, ssa.F64: wasm.F64, ssa.V128: wasm.V128,
}

// holding returns the shape of a stack that holds one value, of type t.
func holding(t ssa.Type) stackShape {
	if numberTypes[t] == 0 {
		return deepStack
	}
	return stackShape(t)
}

func get[T ~uint32 | ~int32](local T) instr { return instr{op: wasm.OpLocalGet, x: uint32(local)} }
func set[T ~uint32 | ~int32](local T) instr { return instr{op: wasm.OpLocalSet, x: uint32(local)} }
func tee[T ~uint32 | ~int32](local T) instr { return instr{op: wasm.OpLocalTee, x: uint32(local)} }

func i32Const(n uint32) instr { return instr{op: wasm.OpI32Const, y: uint64(n)} }

func null(t wasm.ValType) instr { return instr{op: wasm.OpRefNull, y: uint64(nullable(t))} }

// on returns in with a record of the stack that it runs on.
func (in instr) on(stack stackShape) instr {
	in.below = stack
	return in
}

// withSymbol returns in with a symbol's address as its constant or offset.
func (in instr) withSymbol(symbol uint32, addend int64) instr {
	in.lane |= symbolic
	in.y = uint64(symbol)<<32 | uint64(uint32(addend))
	return in
}

// symbol returns what withSymbol was given.
func (in instr) symbol() (symbol uint32, addend int64) { return uint32(in.y >> 32), int64(int32(in.y)) }

func (in instr) namesLocal() bool { return in.op >= wasm.OpLocalGet && in.op <= wasm.OpLocalTee }

func (in instr) writesLocal() bool { return in.op == wasm.OpLocalSet || in.op == wasm.OpLocalTee }

// isPlainI32 reports whether in is an i32.const whose value is y, and not a symbol's address.
func (in instr) isPlainI32() bool { return in.op == wasm.OpI32Const && in.lane != symbolic }

// isIntegerZero reports whether in pushes an i32 or an i64 that is zero.
func (in instr) isIntegerZero() bool {
	isInteger := in.op == wasm.OpI32Const || in.op == wasm.OpI64Const
	return isInteger && in.y == 0 && in.lane != symbolic
}

var constOps = [ssa.NumTypes]wasm.Op{
	ssa.I32: wasm.OpI32Const, ssa.I64: wasm.OpI64Const, ssa.F32: wasm.OpF32Const, ssa.F64: wasm.OpF64Const,
}

// constant returns the instruction for the constant v, which must not be a reference.
func (b *Backend) constant(v ssa.Value) instr {
	inst := b.f.Inst(v)
	if inst.Type == ssa.V128 {
		return instr{op: wasm.OpV128Const, x: uint32(inst.Imm)}
	}
	return instr{op: constOps[inst.Type], y: inst.Imm}
}

// size estimates the bytes that in takes.
func (in instr) size() int {
	info := in.op.Info()
	opcode := 1
	if info.Prefix != 0 {
		opcode++
	}
	switch info.Immediates {
	case wasm.ImmNone:
		return opcode
	case wasm.ImmI32:
		return opcode + signedSize(int64(int32(in.y)))
	case wasm.ImmI64:
		return opcode + signedSize(int64(in.y))
	case wasm.ImmF32:
		return opcode + 4
	case wasm.ImmF64:
		return opcode + 8
	case wasm.ImmV128, wasm.ImmShuffle:
		return opcode + 16
	case wasm.ImmMemArg, wasm.ImmMemArgLane:
		return opcode + 1 + unsignedSize(in.y)
	case wasm.ImmTypeTable, wasm.ImmMemoryMemory:
		return opcode + 2
	}
	return opcode + 1
}

// unsignedSize returns the bytes that n takes as an unsigned LEB128.
func unsignedSize(n uint64) int { return (bits.Len64(n|1) + 6) / 7 }

// signedSize returns the bytes that n takes as a signed LEB128.
func signedSize(n int64) int { return bits.Len64(uint64(n^n>>63))/7 + 1 }
