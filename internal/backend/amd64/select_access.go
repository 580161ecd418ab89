package amd64

import (
	"math"

	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
)

// addressOf returns the address that a memory access names. After lowering, an
// access to linear memory 0 adds memoryReg, and every offset fits 31 bits. The
// context is only ever the base of an address.
func (s *selector) addressOf(access *ir.Inst) address {
	a := address{disp: int32(access.Imm), faults: ir.CanFault(access.Aux), pos: access.Pos}
	x := access.Args[0]
	if access.Aux == 0 {
		a.pinned = memoryReg
		if bits, ok := s.f.Scalar(x); ok && bits <= math.MaxInt32-access.Imm {
			a.disp += int32(bits)
		} else {
			s.setIndex(&a, x, true)
		}
		return a
	}
	switch inst := s.f.Inst(x); inst.Op {
	case ir.Context:
		a.pinned = contextReg
	case ir.StackSlot:
		if a.local = access.Imm < inst.Imm; a.local {
			a.disp += int32(s.slotOffsets[x])
		} else {
			a.base = x
		}
	case ir.Add, ir.HeapAddress:
		a.base = inst.Args[0]
		s.setIndex(&a, inst.Args[1], true)
	default:
		a.base = x
	}
	return a
}

// setIndex makes x the index of a, scaled if x is a small shift. An address has 64
// bits, so there a 32-bit shift is taken in only if it cannot overflow.
func (s *selector) setIndex(a *address, x ir.Value, wide bool) {
	a.index = x
	shift := s.f.Inst(x)
	if shift.Op != ir.Shl || !s.isLocal(x) {
		return
	}
	count, ok := s.f.Scalar(shift.Args[1])
	if ok && count <= 3 && (!wide || shift.Type == ir.I64 || s.f.UpperBound(shift.Args[0]) <= math.MaxUint32>>count) {
		a.index, a.scale = shift.Args[0], uint8(count)
	}
}

func (s *selector) access(v ir.Value, inst *ir.Inst) {
	switch inst.Op {
	case ir.AtomicFence:
		s.op(opFence, 4)
	case ir.Load, ir.LoadS, ir.AtomicLoad:
		s.load(v, inst)
	case ir.Store:
		s.store(inst)
	default:
		s.atomic(v, inst)
	}
}

// Loads and stores by the size of what memory holds.
var (
	zeroExtensions = [...]x86.Op{1: x86.Movzx8, 2: x86.Movzx16, 4: x86.Mov, 8: x86.Mov}
	signExtensions = [...]x86.Op{1: x86.Movsx8, 2: x86.Movsx16, 4: x86.Movsx32}
	vectorLoads    = [...]x86.Op{4: x86.Vmovss, 8: x86.Vmovsd, 16: x86.Vmovups}
	vectorStores   = [...]x86.Op{4: x86.VmovssTo, 8: x86.VmovsdTo, 16: x86.VmovupsTo}
)

func (s *selector) load(v ir.Value, inst *ir.Inst) {
	a, size := s.addressOf(inst), inst.Shape.Size()
	switch {
	case mach.ClassOf(inst.Type) == mach.Vector:
		s.op(vectorLoads[size], 4).def(v).mem(a)
	case inst.Op == ir.LoadS:
		s.op(signExtensions[size], inst.Type.Size()).def(v).mem(a)
	default:
		s.op(zeroExtensions[size], max(size, 4)).def(v).mem(a)
	}
}

func (s *selector) store(inst *ir.Inst) {
	x, size := inst.Args[1], inst.Shape.Size()
	if imm, ok := s.immediate(x); ok && size <= s.f.TypeOf(x).Size() {
		s.op(x86.MovImm, size).mem(s.addressOf(inst)).imm(imm)
		return
	}
	if s.storeLane(inst, x, size) {
		return
	}
	if mach.ClassOf(s.f.TypeOf(x)) == mach.Vector {
		s.op(vectorStores[size], 4).in(inReg, x).mem(s.addressOf(inst))
		return
	}
	if !s.updateInPlace(inst) {
		s.op(x86.MovTo, size).in(inReg, x).mem(s.addressOf(inst))
	}
}

// updateInPlace selects a store of arithmetic on what the same place held.
func (s *selector) updateInPlace(store *ir.Inst) bool {
	op, size := s.f.Insts[store.Args[1]].Op, store.Shape.Size()
	update, ok := s.owned(store.Args[1], op)
	if !ok || int(op) >= len(arithmetic) || arithmetic[op].toMemory == 0 || !update.Shape.IsInt() {
		return false
	}
	for i, old := range update.Args[:2] {
		load, other := s.f.Inst(old), update.Args[1-i]
		if i == 1 && !op.Has(ir.Commutative) || !s.canFold(old, size) ||
			load.Args[0] != store.Args[0] || load.Imm != store.Imm || load.Aux != store.Aux {
			continue
		}
		s.values[old].folded = true
		if imm, ok := s.immediate(other); ok {
			s.op(arithmetic[op].withImm, size).mem(s.addressOf(load)).imm(imm)
		} else {
			s.op(arithmetic[op].toMemory, size).in(inReg, other).mem(s.addressOf(load))
		}
		return true
	}
	return false
}

// atomicUpdates holds, for the operations that have one, the instruction to use
// if the old value is not needed and the one to repeat if it is.
var atomicUpdates = map[ir.Op]struct{ locked, repeated x86.Op }{
	ir.AtomicAdd: {locked: x86.LockAdd},
	ir.AtomicSub: {locked: x86.LockSub},
	ir.AtomicAnd: {x86.LockAnd, x86.And},
	ir.AtomicOr:  {x86.LockOr, x86.Or},
	ir.AtomicXor: {x86.LockXor, x86.Xor},
}

func (s *selector) atomic(v ir.Value, inst *ir.Inst) {
	a, size, x := s.addressOf(inst), inst.Shape.Size(), inst.Args[1]
	update, needed := atomicUpdates[inst.Op], s.values[v].needed
	if update.locked != 0 && !needed {
		s.op(update.locked, size).in(inReg, x).mem(a)
		return
	}
	old := s.temp(ir.I64)
	switch inst.Op {
	case ir.AtomicStore, ir.AtomicXchg:
		s.op(x86.Xchg, size).tied(inReg, old, x).mem(a)
	case ir.AtomicSub:
		negated := s.temp(ir.I64)
		s.op(x86.Neg, 8).tied(inRM, negated, x)
		x = negated
		fallthrough
	case ir.AtomicAdd:
		s.op(x86.LockXadd, size).tied(inReg, old, x).mem(a)
	case ir.AtomicCmpxchg:
		s.op(x86.LockCmpxchg, size).fixedDef(old, x86.RAX.Loc()).fixedUse(x, x86.RAX.Loc()).in(inReg, inst.Args[2]).mem(a)
	default:
		s.op(opAtomicLoop, size).fixedDef(old, x86.RAX.Loc()).
			add(mach.Operand{Value: s.temp(ir.I64), Role: mach.EarlyDef, Field: inReg}).
			in(inV, x).mem(a).imm(int64(update.repeated))
	}
	if needed {
		s.op(zeroExtensions[size], max(size, 4)).def(v).rm(anywhere(old))
	}
}
