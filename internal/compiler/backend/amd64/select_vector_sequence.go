package amd64

import (
	"cmp"
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// This is the notation in which sequences are written. Each step selects one instruction and
// returns its result, a new temporary. A sequence returns the result of its last step, and define
// makes that the value of the IR instruction.
//
// Constants are values too, but select nothing: the allocator loads them, or an instruction reads
// them from the pool.

// vectorType returns that of the vectors in the current sequence.
func (s *selector) vectorType() ssa.Type { return cmp.Or(s.wide, ssa.V128) }

func (s *selector) vectorSize() int { return s.vectorType().Size() }

// vectorOp starts an instruction on such vectors.
func (s *selector) vectorOp(op x86.Op) codegen.Builder { return s.op(op, int(sizeFor(s.wide))) }

// sizeFor returns the Size of a vector instruction that works on a t.
func sizeFor(t ssa.Type) uint8 {
	if t.IsWide() {
		return uint8(t.Size())
	}
	return 4
}

// byShape holds the form of an instruction for each shape that has one.
type byShape [ssa.NumTypes]x86.Op

// define makes v the result of the sequence that computed x.
func (s *selector) define(v, x ssa.Value) {
	if !s.Rename(v, x) {
		s.op(opCopy, 4).Tied(inReg, v, x)
	}
}

func (s *selector) unary(op x86.Op, x source) ssa.Value { return s.unaryImm(op, x, 0) }

func (s *selector) unaryImm(op x86.Op, x source, imm int64) ssa.Value {
	result := s.Temp(s.vectorType())
	s.vectorOp(op).Def(result).RM(x).Imm(imm)
	return result
}

// binary computes x op y.
func (s *selector) binary(op x86.Op, x, y ssa.Value) ssa.Value {
	return s.binaryImm(op, x, s.whole(y), 0)
}

func (s *selector) binaryImm(op x86.Op, x ssa.Value, y source, imm int64) ssa.Value {
	result := s.Temp(s.vectorType())
	s.vectorOp(op).Def(result).In(inV, x).RM(y).Imm(imm)
	return result
}

// folding is binaryImm that may fold a load of size bytes into the instruction, so nothing else in
// the sequence may read x or y. If the operands commute, it puts the one that suits memory second.
func (s *selector) folding(op x86.Op, x, y ssa.Value, size int, commutes bool, imm int64) ssa.Value {
	if commutes && s.suitsMemory(x, size) && !s.CanFold(y, size) {
		x, y = y, x
	}
	return s.binaryImm(op, x, s.operand(y, size), imm)
}

// suitsMemory reports whether x is best read from memory: a load that can be folded, or a constant.
func (s *selector) suitsMemory(x ssa.Value, size int) bool {
	return s.CanFold(x, size) || s.f.Insts[x].Op == ssa.Const
}

// shiftedBy shifts the lanes of x by a constant.
func (s *selector) shiftedBy(op x86.Op, x ssa.Value, count uint64) ssa.Value {
	result := s.Temp(s.vectorType())
	s.vectorOp(op).DefIn(inV, result).In(inRM, x).Imm(int64(count))
	return result
}

// blend takes the lanes of x where the top bit of mask is set, and else those of y.
func (s *selector) blend(op x86.Op, x source, y, mask ssa.Value) ssa.Value {
	if s.wide == ssa.V512 {
		return s.blendBits(x, y, mask)
	}
	result := s.Temp(s.vectorType())
	s.vectorOp(op).Def(result).In(inV, y).RM(x).In(inImm, mask)
	return result
}

// whole returns x for an RM that may read 16 bytes. A scalar must then be in a register: reading
// that much from its slot would stall until the narrower store has finished.
func (s *selector) whole(x ssa.Value) source {
	if inst := s.f.Inst(x); !inst.Type.IsVector() && inst.Op != ssa.Const {
		return register(x)
	}
	return anywhere(x)
}

// toVector moves size bytes of an integer to the lowest lane, and clears the rest.
func (s *selector) toVector(x source, size int) ssa.Value {
	result := s.Temp(ssa.V128)
	s.op(x86.Vmovd, size).Def(result).RM(x)
	return result
}

// laneOf returns the type of a shape's lanes. A scalar is its own lane.
func laneOf(shape ssa.Type) ssa.Type {
	if shape.IsVector() {
		return shape.Lane()
	}
	return shape
}

// repeated returns the constant that has the given bits in each lane of shape.
func (s *selector) repeated(shape ssa.Type, bits uint64) ssa.Value {
	if !shape.IsVector() {
		return s.f.Const(shape, bits)
	}
	mask := shape.Lane().Mask()
	oneInEachLane := math.MaxUint64 / mask
	half := (bits & mask) * oneInEachLane
	return s.f.RepeatedConst(s.vectorType(), [2]uint64{half, half})
}

// repeats returns the bits in each lane of x, if x is a constant with equal lanes.
func (s *selector) repeats(shape ssa.Type, x ssa.Value) (uint64, bool) {
	if s.f.Insts[x].Op == ssa.Repeat {
		x = s.f.Insts[x].Args[0]
	}
	if s.f.Insts[x].Op != ssa.Const {
		return 0, false
	}
	bits := s.f.ConstBits(x)[0] & laneOf(shape).Mask()
	return bits, s.f.ConstBits(s.repeated(shape, bits)) == s.f.ConstBits(x)
}

func signBit(shape ssa.Type) uint64 { return 1 << (laneOf(shape).Bits() - 1) }

func (s *selector) zeros() ssa.Value { return s.f.Zero(s.vectorType()) }

func (s *selector) ones() ssa.Value { return s.repeated(ssa.I64x2, ^uint64(0)) }

// update computes x op y, in 64-bit general registers.
func (s *selector) update(op x86.Op, x, y ssa.Value) ssa.Value {
	result := s.Temp(ssa.I64)
	s.op(op, 8).Tied(inReg, result, x).RM(anywhere(y))
	return result
}

// updateImm computes x op imm, in a general register.
func (s *selector) updateImm(op x86.Op, x ssa.Value, imm int64) ssa.Value {
	t := s.f.TypeOf(x)
	result := s.Temp(t)
	s.op(op, t.Size()).Tied(inRM, result, x).Imm(imm)
	return result
}

// replaceIf gives with if cond holds, and else x.
func (s *selector) replaceIf(cond x86.Cond, t ssa.Type, x, with ssa.Value) ssa.Value {
	result := s.Temp(t)
	s.op(x86.Cmov, t.Size()).Tied(inReg, result, x).RM(anywhere(with)).When(uint8(cond))
	return result
}

// fromVector emits an instruction that writes a lane of x to a general register.
func (s *selector) fromVector(op x86.Op, to ssa.Type, x ssa.Value, lane uint64) ssa.Value {
	result := s.Temp(to)
	s.op(op, to.Size()).DefIn(inRM, result).In(inReg, x).Imm(int64(lane))
	return result
}
