package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// access selects a load, a store, an atomic update or a fence.
func (s *selector) access(v ssa.Value, inst *ssa.Inst) {
	switch inst.Op {
	case ssa.AtomicFence:
		s.op(opFence, 4)
	case ssa.Load, ssa.LoadS, ssa.AtomicLoad: // a plain load will do, since atomic stores are barriers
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
	vectorLoads    = [...]x86.Op{4: x86.Vmovss, 8: x86.Vmovsd, 16: x86.Vmovups, 32: x86.Vmovups, 64: x86.Vmovups}
	vectorStores   = [...]x86.Op{4: x86.VmovssTo, 8: x86.VmovsdTo, 16: x86.VmovupsTo, 32: x86.VmovupsTo, 64: x86.VmovupsTo}
)

func (s *selector) load(v ssa.Value, inst *ssa.Inst) {
	a := s.addressOf(inst)
	size := inst.Shape.Size()
	switch {
	case mach.ClassOf(inst.Type) == mach.Vector:
		s.op(vectorLoads[size], int(sizeFor(inst.Shape))).Def(v).Mem(a)
	case inst.Op == ssa.LoadS:
		s.op(signExtensions[size], inst.Type.Size()).Def(v).Mem(a)
	default:
		s.op(zeroExtensions[size], max(size, 4)).Def(v).Mem(a)
	}
}

func (s *selector) store(inst *ssa.Inst) {
	x := inst.Args[1]
	size := inst.Shape.Size()
	if imm, ok := s.immediate(x); ok && size <= s.f.TypeOf(x).Size() {
		s.op(x86.MovImm, size).Mem(s.addressOf(inst)).Imm(imm)
		return
	}
	if s.storeLane(inst, x, size) {
		return
	}
	if mach.ClassOf(s.f.TypeOf(x)) == mach.Vector {
		s.op(vectorStores[size], int(sizeFor(inst.Shape))).In(inReg, x).Mem(s.addressOf(inst))
		return
	}
	if !s.updateInPlace(inst) {
		s.op(x86.MovTo, size).In(inReg, x).Mem(s.addressOf(inst))
	}
}

// updateInPlace selects a store of arithmetic on what the same place held, as one instruction that
// reads and writes memory. It reports whether it did.
func (s *selector) updateInPlace(store *ssa.Inst) bool {
	op := s.f.Insts[store.Args[1]].Op
	update, ok := s.Owned(store.Args[1], op)
	if !ok || !update.Shape.IsInt() || arithmetic[op].toMemory == 0 {
		return false
	}
	size := store.Shape.Size()
	old, other := update.Args[0], update.Args[1]
	if !s.loadsFrom(old, store) {
		old, other = other, old
		if !op.Has(ssa.Commutative) || !s.loadsFrom(old, store) {
			return false
		}
	}
	s.Fold(old)
	a := s.addressOf(s.f.Inst(old))
	if imm, ok := s.immediate(other); ok {
		s.op(arithmetic[op].withImm, size).Mem(a).Imm(imm)
	} else {
		s.op(arithmetic[op].toMemory, size).In(inReg, other).Mem(a)
	}
	return true
}

// loadsFrom reports whether x is a load that can be folded, of just the bytes that store writes.
func (s *selector) loadsFrom(x ssa.Value, store *ssa.Inst) bool {
	if !s.CanFold(x, store.Shape.Size()) {
		return false
	}
	load := s.f.Inst(x)
	return load.Args[0] == store.Args[0] && load.Imm == store.Imm && load.Aux == store.Aux
}

// atomicUpdates holds, for the operations that have them, the instruction to use if the old value
// is not needed, and the one to repeat in a loop if it is.
var atomicUpdates = map[ssa.Op]struct{ locked, repeated x86.Op }{
	ssa.AtomicAdd: {locked: x86.LockAdd},
	ssa.AtomicSub: {locked: x86.LockSub},
	ssa.AtomicAnd: {x86.LockAnd, x86.And},
	ssa.AtomicOr:  {x86.LockOr, x86.Or},
	ssa.AtomicXor: {x86.LockXor, x86.Xor},
}

// atomic selects an atomic store or update. Each is a locked instruction, and so a full barrier;
// xchg is locked implicitly. A narrow one leaves the rest of the old value's register as it was, so
// the result is extended afterwards.
func (s *selector) atomic(v ssa.Value, inst *ssa.Inst) {
	a := s.addressOf(inst)
	size := inst.Shape.Size()
	x := inst.Args[1]
	update := atomicUpdates[inst.Op]
	needed := s.IsNeeded(v)
	if update.locked != 0 && !needed {
		s.op(update.locked, size).In(inReg, x).Mem(a)
		return
	}
	old := s.Temp(ssa.I64)
	switch inst.Op {
	case ssa.AtomicStore, ssa.AtomicXchg:
		s.op(x86.Xchg, size).Tied(inReg, old, x).Mem(a)
	case ssa.AtomicSub: // add the negation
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
