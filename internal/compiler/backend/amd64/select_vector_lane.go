package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Moves between a scalar and lanes, by the size of a lane. Each can use memory.
var (
	broadcasts  = [...]x86.Op{1: x86.Vpbroadcastb, 2: x86.Vpbroadcastw, 4: x86.Vpbroadcastd, 8: x86.Vpbroadcastq}
	insertions  = [...]x86.Op{1: x86.Vpinsrb, 2: x86.Vpinsrw, 4: x86.Vpinsrd, 8: x86.Vpinsrq}
	extractions = [...]x86.Op{1: x86.Vpextrb, 2: x86.Vpextrw, 4: x86.Vpextrd, 8: x86.Vpextrq}
)

// splat copies x to every lane. A broadcast reads memory or the lowest lane of a vector, so an
// integer in a general register is moved there first.
func (s *selector) splat(lane ssa.Type, x ssa.Value) ssa.Value {
	size := lane.Size()
	if vector, offset, ok := s.OwnedLane(x, size); ok && s.wide == ssa.Void {
		return s.permute(vector, everywhere(offset, size))
	}
	if !lane.IsFloat() && !s.CanFold(x, size) {
		moved := max(size, 4) // no move is narrower
		x = s.toVector(anywhere(s.Narrowed(x, moved)), moved)
	}
	return s.unary(broadcasts[size], s.operand(x, size))
}

// extractLane reads one lane. A float only has to get to the lowest lane, since the others may hold
// anything. The integer extractions extend with zeros, so a signed one is extended again.
func (s *selector) extractLane(inst *ssa.Inst) ssa.Value {
	x := inst.Args[0]
	lane := inst.Imm
	size := inst.Shape.Lane().Size()
	switch {
	case inst.Type.IsFloat() && lane == 0:
		return x
	case inst.Type == ssa.F32:
		return s.permuteDwords(x, dwords{byte(lane)})
	case inst.Type == ssa.F64:
		return s.permuteDwords(x, upperHalf)
	case lane == 0 && size >= 4:
		return s.fromVector(x86.VmovdTo, inst.Type, x, 0)
	}
	bits := s.fromVector(extractions[size], inst.Type, x, lane)
	if inst.Op != ssa.ExtractLaneS {
		return bits
	}
	result := s.Temp(ssa.I32)
	s.op(signExtensions[size], 4).Def(result).RM(anywhere(bits))
	return result
}

// storeLane selects a store of size bytes of x straight from a vector, if x is a lane.
func (s *selector) storeLane(store *ssa.Inst, x ssa.Value, size int) bool {
	vector, offset, ok := s.OwnedLane(x, size)
	if !ok {
		return false
	}
	op := extractions[size]
	if offset == 0 && size >= 4 {
		op = vectorStores[size]
	}
	s.op(op, 4).In(inReg, vector).Mem(s.addressOf(store)).Imm(int64(offset / size))
	return true
}

// replaceLane returns x with y in one lane. If y comes from a lane itself, that is a shuffle. No
// instruction inserts an F64 from a register, so it is blended into the low half, or interleaved
// into the high one.
func (s *selector) replaceLane(lane ssa.Type, x, y ssa.Value, index uint64) ssa.Value {
	size := lane.Size()
	if vector, offset, ok := s.OwnedLane(y, size); ok && size >= 4 {
		p := inPlace
		for i := range size {
			p[int(index)*size+i] = byte(second + offset + i)
		}
		return s.shuffle(x, vector, p)
	}
	switch {
	case lane == ssa.F32:
		return s.binaryImm(x86.Vinsertps, x, s.operand(y, size), int64(index)<<4)
	case lane != ssa.F64 || s.CanFold(y, size):
		return s.binaryImm(insertions[size], x, s.operand(y, size), int64(index))
	case index == 0:
		return s.binaryImm(x86.Vpblendd, x, s.whole(y), 0b0011)
	}
	return s.binary(x86.Vpunpcklqdq, x, y)
}
