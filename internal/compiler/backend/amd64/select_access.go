package amd64

import (
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// addressOf returns the address that a memory access names. After lowering, an
// access to linear memory 0 adds memoryReg, and every offset fits 31 bits. The
// context is only ever the base of an address.
func (s *selector) addressOf(access *ssa.Inst) address {
	a := address{Disp: int32(access.Imm), Faults: ssa.CanFault(access.Space()), Pos: access.Pos}
	x := access.Args[0]
	if access.Space() == ssa.FirstMemory {
		if s.segment && access.Imm == 0 && s.setWrapping(&a, x) {
			return a
		}
		a.Pinned = memoryReg
		if bits, ok := s.f.Scalar(x); ok && bits <= math.MaxInt32-access.Imm {
			a.Disp += int32(bits)
		} else {
			s.setIndex(&a, x, true)
		}
		return a
	}
	switch inst := s.f.Inst(x); inst.Op {
	case ssa.Context:
		a.Pinned = contextReg
	case ssa.StackSlot:
		if a.Local = access.Imm < inst.Imm; a.Local {
			a.Disp += int32(s.SlotOffsets[x])
		} else {
			a.Base = x
		}
	case ssa.Add, ssa.HeapAddress:
		a.Base = inst.Args[0]
		s.setIndex(&a, inst.Args[1], true)
	default:
		a.Base = x
	}
	return a
}

// setWrapping makes a the 32-bit address x, if that takes in an instruction. An
// access with an offset cannot use it, since the offset must not wrap.
func (s *selector) setWrapping(a *address, x ssa.Value) bool {
	if wrap := s.f.Inst(x); wrap.Op == ssa.WrapI64 && s.IsLocal(x) {
		a.Base, a.Wraps = wrap.Args[0], true
		if sum, ok := s.Owned(a.Base, ssa.Add); ok && s.IsUsedOnce(x) {
			s.setTerms(a, &sum)
		}
	} else if sum, ok := s.Owned(x, ssa.Add); ok && sum.Type == ssa.I32 {
		a.Wraps = true
		s.setTerms(a, &sum)
	}
	return a.Wraps
}

// setTerms makes a the low 32 bits of a sum.
func (s *selector) setTerms(a *address, sum *ssa.Inst) {
	x, y := sum.Args[0], sum.Args[1]
	if bits, ok := s.f.Scalar(y); ok {
		inner, ok := s.Owned(s.Low(x), ssa.Add)
		if a.Disp = int32(bits); !ok {
			a.Base = ssa.None
			if s.setScaled(a, s.Low(x)); a.Scale == 0 {
				a.Base, a.Index = a.Index, ssa.None
			}
			return
		}
		x, y = inner.Args[0], inner.Args[1]
	}
	s.setSum(a, s.Low(x), s.Low(y))
}

// setIndex makes x the index of a, scaled if x is a small shift. An address has 64
// bits, so there a 32-bit shift is taken in only if it cannot overflow.
func (s *selector) setIndex(a *address, x ssa.Value, wide bool) {
	a.Index = x
	shift := s.f.Inst(x)
	if shift.Op != ssa.Shl || !s.IsLocal(x) {
		return
	}
	count, ok := s.f.Scalar(shift.Args[1])
	if ok && count <= 3 && (!wide || shift.Type == ssa.I64 || s.f.UpperBound(shift.Args[0]) <= math.MaxUint32>>count) {
		a.Index, a.Scale = shift.Args[0], uint8(count)
	}
}

func (s *selector) access(v ssa.Value, inst *ssa.Inst) {
	switch inst.Op {
	case ssa.AtomicFence:
		s.op(opFence, 4)
	case ssa.Load, ssa.LoadS, ssa.AtomicLoad:
		s.load(v, inst)
	case ssa.Store:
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

func (s *selector) load(v ssa.Value, inst *ssa.Inst) {
	a, size := s.addressOf(inst), inst.Shape.Size()
	switch {
	case mach.ClassOf(inst.Type) == mach.Vector:
		s.op(vectorLoads[size], 4).Def(v).Mem(a)
	case inst.Op == ssa.LoadS:
		s.op(signExtensions[size], inst.Type.Size()).Def(v).Mem(a)
	default:
		s.op(zeroExtensions[size], max(size, 4)).Def(v).Mem(a)
	}
}

func (s *selector) store(inst *ssa.Inst) {
	x, size := inst.Args[1], inst.Shape.Size()
	if imm, ok := s.immediate(x); ok && size <= s.f.TypeOf(x).Size() {
		s.op(x86.MovImm, size).Mem(s.addressOf(inst)).Imm(imm)
		return
	}
	if s.storeLane(inst, x, size) {
		return
	}
	if mach.ClassOf(s.f.TypeOf(x)) == mach.Vector {
		s.op(vectorStores[size], 4).In(inReg, x).Mem(s.addressOf(inst))
		return
	}
	if !s.updateInPlace(inst) {
		s.op(x86.MovTo, size).In(inReg, x).Mem(s.addressOf(inst))
	}
}

// updateInPlace selects a store of arithmetic on what the same place held.
func (s *selector) updateInPlace(store *ssa.Inst) bool {
	op, size := s.f.Insts[store.Args[1]].Op, store.Shape.Size()
	update, ok := s.Owned(store.Args[1], op)
	if !ok || int(op) >= len(arithmetic) || arithmetic[op].toMemory == 0 || !update.Shape.IsInt() {
		return false
	}
	for i, old := range update.Args[:2] {
		load, other := s.f.Inst(old), update.Args[1-i]
		if i == 1 && !op.Has(ssa.Commutative) || !s.CanFold(old, size) ||
			load.Args[0] != store.Args[0] || load.Imm != store.Imm || load.Aux != store.Aux {
			continue
		}
		s.Fold(old)
		if imm, ok := s.immediate(other); ok {
			s.op(arithmetic[op].withImm, size).Mem(s.addressOf(load)).Imm(imm)
		} else {
			s.op(arithmetic[op].toMemory, size).In(inReg, other).Mem(s.addressOf(load))
		}
		return true
	}
	return false
}

// atomicUpdates holds, for the operations that have one, the instruction to use
// if the old value is not needed and the one to repeat if it is.
var atomicUpdates = map[ssa.Op]struct{ locked, repeated x86.Op }{
	ssa.AtomicAdd: {locked: x86.LockAdd},
	ssa.AtomicSub: {locked: x86.LockSub},
	ssa.AtomicAnd: {x86.LockAnd, x86.And},
	ssa.AtomicOr:  {x86.LockOr, x86.Or},
	ssa.AtomicXor: {x86.LockXor, x86.Xor},
}

func (s *selector) atomic(v ssa.Value, inst *ssa.Inst) {
	a, size, x := s.addressOf(inst), inst.Shape.Size(), inst.Args[1]
	update, needed := atomicUpdates[inst.Op], s.IsNeeded(v)
	if update.locked != 0 && !needed {
		s.op(update.locked, size).In(inReg, x).Mem(a)
		return
	}
	old := s.Temp(ssa.I64)
	switch inst.Op {
	case ssa.AtomicStore, ssa.AtomicXchg:
		s.op(x86.Xchg, size).Tied(inReg, old, x).Mem(a)
	case ssa.AtomicSub:
		negated := s.Temp(ssa.I64)
		s.op(x86.Neg, 8).Tied(inRM, negated, x)
		x = negated
		fallthrough
	case ssa.AtomicAdd:
		s.op(x86.LockXadd, size).Tied(inReg, old, x).Mem(a)
	case ssa.AtomicCmpxchg:
		s.op(x86.LockCmpxchg, size).FixedDef(old, x86.RAX.Loc()).FixedUse(x, x86.RAX.Loc()).In(inReg, inst.Args[2]).Mem(a)
	default:
		s.op(opAtomicLoop, size).FixedDef(old, x86.RAX.Loc()).
			Add(mach.Operand{Value: s.Temp(ssa.I64), Role: mach.EarlyDef, Field: inReg}).
			In(inV, x).Mem(a).Imm(int64(update.repeated))
	}
	if needed {
		s.op(zeroExtensions[size], max(size, 4)).Def(v).RM(anywhere(old))
	}
}
