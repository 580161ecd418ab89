package arm64

import (
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// addressOf returns the address that a memory access names, whether or not one
// instruction can hold it: see emit_address.go. An address that Wraps takes the low
// half of its index. After lowering, an access to linear memory 0 adds memoryReg,
// and every offset fits 31 bits. The context is only ever the base of an address.
func (s *selector) addressOf(access *ssa.Inst) codegen.Address {
	a := codegen.Address{Disp: int32(access.Imm), Faults: ssa.CanFault(access.Space()), Pos: access.Pos}
	x := access.Args[0]
	if access.Space() == ssa.FirstMemory {
		a.Pinned = memoryReg
		if bits, ok := s.f.Scalar(x); ok && bits <= math.MaxInt32-access.Imm {
			a.Disp += int32(bits)
		} else {
			s.setIndex(&a, x, access.Shape.Size())
		}
		return a
	}
	switch inst := s.f.Inst(x); {
	case inst.Op == ssa.Context:
		a.Pinned = contextReg
	case inst.Op == ssa.StackSlot && access.Imm < inst.Imm:
		a.Local, a.Disp = true, a.Disp+int32(s.SlotOffsets[x])
	case inst.Op == ssa.HeapAddress, inst.Op == ssa.Add && s.IsLocal(x) && !s.IsNeeded(x):
		a.Base = inst.Args[0]
		if bits, ok := s.f.Scalar(inst.Args[1]); ok && bits <= math.MaxInt32-access.Imm {
			a.Disp += int32(bits)
		} else {
			s.setIndex(&a, inst.Args[1], access.Shape.Size())
		}
	default:
		a.Base = x
	}
	return a
}

// setIndex makes x the index of a. An address has 64 bits, so a 32-bit shift is taken
// in only if it cannot overflow.
func (s *selector) setIndex(a *codegen.Address, x ssa.Value, size int) {
	if inst := s.f.Inst(x); inst.Op == ssa.Shl && s.IsLocal(x) {
		count, ok := s.f.Scalar(inst.Args[1])
		if ok && count <= a64.MaxExtendShift && (1<<count == size || a.Disp != 0) &&
			(inst.Type == ssa.I64 || s.f.UpperBound(inst.Args[0]) <= math.MaxUint32>>count) {
			x, a.Scale = inst.Args[0], uint8(count)
		}
	}
	if inst := s.f.Inst(x); inst.Op == ssa.WrapI64 && s.IsLocal(x) {
		x, a.Wraps = inst.Args[0], true
	}
	a.Index = x
}

var (
	loads  = [...]a64.Op{mach.Integer: a64.Ldr, mach.Vector: a64.LdrV}
	stores = [...]a64.Op{mach.Integer: a64.Str, mach.Vector: a64.StrV}
)

func (s *selector) access(v ssa.Value, inst *ssa.Inst) {
	switch size := inst.Shape.Size(); inst.Op {
	case ssa.AtomicFence:
		s.Start(uint16(a64.Dmb), 4)
	case ssa.Load:
		s.Start(uint16(loads[mach.ClassOf(inst.Type)]), size).Def(v).Mem(s.addressOf(inst))
	case ssa.LoadS:
		s.Start(uint16([...]a64.Op{4: a64.LdrsW, 8: a64.LdrsX}[inst.Type.Size()]), size).Def(v).Mem(s.addressOf(inst))
	case ssa.Store:
		s.store(v, inst, size)
	case ssa.AtomicLoad:
		s.Start(uint16(a64.Ldar), size).Def(v).Mem(s.addressOf(inst))
	case ssa.AtomicStore:
		in(s.Start(uint16(a64.Stlr), size), inD, s.stored(inst.Args[1], size)).Mem(s.addressOf(inst))
	default:
		s.atomic(v, inst, size)
	}
}

// stored returns an operand whose low size bytes are those of the integer x.
func (s *selector) stored(x ssa.Value, size int) ssa.Value {
	return s.orZero(s.Narrowed(x, max(size, 4)))
}

func (s *selector) store(v ssa.Value, inst *ssa.Inst, size int) {
	x, fields := inst.Args[1], a64.Word(0)
	if bits, ok := s.f.Scalar(x); ok && s.f.TypeOf(x).IsFloat() && a64.MoveCost(bits, 8) == 1 {
		x = s.f.Const(ssa.I64, bits)
	}
	op := stores[mach.ClassOf(s.f.TypeOf(x))]
	switch vector, offset, isLane := s.OwnedLane(x, size); {
	case isLane && offset == 0:
		op, x = a64.StrV, vector
	case isLane:
		op, x, fields = a64.St1, vector, a64.LaneInMemory(offset/size, size)
	case op == a64.Str:
		x = s.stored(x, size)
	}
	in(s.Start(uint16(op), size).Imm(int64(fields)), inD, x).Mem(s.addressOf(inst)).Inst().Cond = uint8(s.edgeOf(v))
}

// atomicUpdates holds for each operation the instruction that does it at once, what
// that needs done to the operand first, and the instruction to repeat without LSE.
var atomicUpdates = [...]struct{ whole, first, repeated a64.Op }{
	ssa.AtomicAdd:     {a64.Ldaddal, 0, a64.Add},
	ssa.AtomicSub:     {a64.Ldaddal, a64.Sub, a64.Sub},
	ssa.AtomicAnd:     {a64.Ldclral, a64.Orn, a64.And},
	ssa.AtomicOr:      {a64.Ldsetal, 0, a64.Orr},
	ssa.AtomicXor:     {a64.Ldeoral, 0, a64.Eor},
	ssa.AtomicXchg:    {whole: a64.Swpal},
	ssa.AtomicCmpxchg: {whole: a64.Casal},
}

// An opExclusive has its ssa.Op in the byte that other instructions have a condition in.
const _ = uint8(ssa.NumOps - 1)

// atomic selects an update. Each both acquires and releases, which with Ldar and Stlr
// makes them sequentially consistent. The old value always gets a register, since an
// instruction that discards it does not acquire.
func (s *selector) atomic(v ssa.Value, inst *ssa.Inst, size int) {
	update, x, replacement := atomicUpdates[inst.Op], inst.Args[1], inst.Args[2]
	switch {
	case !s.lse:
		b := s.Start(uint16(opExclusive), size).
			Add(mach.Operand{Value: v, Role: mach.EarlyDef, Field: inD}).
			Add(mach.Operand{Value: s.Temp(ssa.I64), Role: mach.EarlyDef, Field: inN})
		in(in(b, inM, x), inA, replacement).Mem(s.addressOf(inst)).Inst().Cond = uint8(inst.Op)
	case inst.Op == ssa.AtomicCmpxchg:
		s.Start(uint16(update.whole), size).Tied(inM, v, x).In(inD, replacement).Mem(s.addressOf(inst))
	default:
		if update.first != 0 {
			x = s.compute(ssa.I64, update.first, 8, zr, x, 0)
		}
		s.Start(uint16(update.whole), size).Def(v).In(inM, x).Mem(s.addressOf(inst))
	}
}
