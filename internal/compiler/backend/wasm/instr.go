package wasm

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An instr is a wasm instruction in a compact form, equal for equal code.
type instr struct {
	op    wasm.Op
	lane  uint8 // or one of the marks below
	below stackShape
	// x is the first index. A local is named by its ssa.Value, and once coloured by
	// its colour. A vector is an index of ssa.Func.Vectors, a list its start in a pool.
	x uint32
	// y is the second index, a constant's bits, an offset, a type or a list's length.
	y uint64
}

// The marks of an instr.
const (
	symbolic  uint8 = 1 << 7 // y holds a symbol above its addend
	typeIndex uint8 = 1 << 6 // the block's type is the index x
	proven    uint8 = 1 << 5 // this ref.as_non_null only restores a type
)

// A stackShape describes the operand stack before an instruction, as far as code
// may be cut there: the ssa.Type of its only number or vector, or one of these.
type stackShape uint8

const (
	deep       stackShape = 0
	emptyStack stackShape = 0xff
)

var numberTypes = [ssa.NumTypes]wasm.ValType{
	ssa.I32: wasm.I32, ssa.I64: wasm.I64, ssa.F32: wasm.F32, ssa.F64: wasm.F64, ssa.V128: wasm.V128,
}

// holding returns the shape of a stack that holds just a t.
func holding(t ssa.Type) stackShape {
	if numberTypes[t] == 0 {
		return deep
	}
	return stackShape(t)
}

func get[T ~uint32 | ~int32](local T) instr { return instr{op: wasm.OpLocalGet, x: uint32(local)} }
func set[T ~uint32 | ~int32](local T) instr { return instr{op: wasm.OpLocalSet, x: uint32(local)} }
func tee[T ~uint32 | ~int32](local T) instr { return instr{op: wasm.OpLocalTee, x: uint32(local)} }

func i32Const(n uint32) instr { return instr{op: wasm.OpI32Const, y: uint64(n)} }

func null(t wasm.ValType) instr { return instr{op: wasm.OpRefNull, y: uint64(nullable(t))} }

// on returns in with the given stack before it.
func (in instr) on(stack stackShape) instr {
	in.below = stack
	return in
}

func (in instr) namesLocal() bool { return in.op >= wasm.OpLocalGet && in.op <= wasm.OpLocalTee }

// constant returns the instruction for the constant v, which is no reference.
func (b *Backend) constant(v ssa.Value) instr {
	inst := b.f.Inst(v)
	if inst.Type == ssa.V128 {
		return instr{op: wasm.OpV128Const, x: uint32(inst.Imm)}
	}
	return instr{op: wasm.OpI32Const + wasm.Op(inst.Type-ssa.I32), y: inst.Imm}
}

// size estimates the bytes that in takes.
func (in instr) size() int {
	info, opcode := in.op.Info(), 1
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

func unsignedSize(n uint64) int { return (bits.Len64(n|1) + 6) / 7 }

func signedSize(n int64) int { return bits.Len64(uint64(n^n>>63))/7 + 1 }
