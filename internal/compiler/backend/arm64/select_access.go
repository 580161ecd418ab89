package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

var (
	loads  = [...]a64.Op{mach.Integer: a64.Ldr, mach.Vector: a64.LdrV}
	stores = [...]a64.Op{mach.Integer: a64.Str, mach.Vector: a64.StrV}
	// signedLoads goes by the size of the result.
	signedLoads = [...]a64.Op{4: a64.LdrsW, 8: a64.LdrsX}
)

// access selects a load, a store, an atomic update or a fence.
func (s *selector) access(v ssa.Value, inst *ssa.Inst) {
	size := inst.Shape.Size()
	switch inst.Op {
	case ssa.AtomicFence:
		s.Start(uint16(a64.Dmb), 4)
	case ssa.Load:
		s.Start(uint16(loads[mach.ClassOf(inst.Type)]), size).Def(v).Mem(s.addressOf(inst))
	case ssa.LoadS:
		s.Start(uint16(signedLoads[inst.Type.Size()]), size).Def(v).Mem(s.addressOf(inst))
	case ssa.Store:
		s.store(v, inst, size)
	case ssa.AtomicLoad:
		s.Start(uint16(a64.Ldar), size).Def(v).Mem(s.addressOf(inst))
	case ssa.AtomicStore:
		b := s.Start(uint16(a64.Stlr), size)
		in(b, inD, s.stored(inst.Args[1], size)).Mem(s.addressOf(inst))
	default:
		s.atomic(v, inst, size)
	}
}

// stored returns an operand whose low size bytes are those of the integer x.
func (s *selector) stored(x ssa.Value, size int) ssa.Value {
	return s.orZero(s.Narrowed(x, max(size, 4)))
}

// store selects a plain store. A simple float constant is stored from a general register, where it
// is cheaper to build, and a lane straight from its vector.
func (s *selector) store(v ssa.Value, inst *ssa.Inst, size int) {
	x := inst.Args[1]
	fields := a64.Word(0)
	if bits, ok := s.f.Scalar(x); ok && s.f.TypeOf(x).IsFloat() && a64.MoveCost(bits, 8) == 1 {
		x = s.f.Const(ssa.I64, bits)
	}
	op := stores[mach.ClassOf(s.f.TypeOf(x))]
	switch vector, offset, isLane := s.OwnedLane(x, size); {
	case isLane && offset == 0:
		op, x = a64.StrV, vector
	case isLane:
		op = a64.St1
		x = vector
		fields = a64.LaneInMemory(offset/size, size)
	case op == a64.Str:
		x = s.stored(x, size)
	}
	b := s.Start(uint16(op), size).Imm(int64(fields))
	in(b, inD, x).Mem(s.addressOf(inst))
	b.Inst().Cond = uint8(s.edgeOf(v))
}

// atomicUpdates holds for each operation the LSE instruction that does the whole of it, what must
// be done to the operand first, and the instruction to repeat in a loop without LSE. LSE has no
// subtraction and no and, so it adds the negation, or clears the bits of the complement.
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
	update := atomicUpdates[inst.Op]
	x := inst.Args[1]
	replacement := inst.Args[2]
	switch {
	case !s.lse:
		b := s.Start(uint16(opExclusive), size).
			Add(mach.Operand{Value: v, Role: mach.EarlyDef, Field: inD}).
			Add(mach.Operand{Value: s.Temp(ssa.I64), Role: mach.EarlyDef, Field: inN})
		in(b, inM, x)
		in(b, inA, replacement).Mem(s.addressOf(inst))
		b.Inst().Cond = uint8(inst.Op)
	case inst.Op == ssa.AtomicCmpxchg:
		s.Start(uint16(update.whole), size).Tied(inM, v, x).In(inD, replacement).Mem(s.addressOf(inst))
	default:
		if update.first != 0 {
			x = s.compute(ssa.I64, update.first, 8, zr, x, 0)
		}
		s.Start(uint16(update.whole), size).Def(v).In(inM, x).Mem(s.addressOf(inst))
	}
}
