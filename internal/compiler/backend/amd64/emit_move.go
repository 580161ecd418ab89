package amd64

import (
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// EmitMoves implements codegen.Encoder.
func (e *emitter) EmitMoves(moves []mach.Move, keepFlags bool) {
	for _, m := range moves {
		e.move(m, keepFlags)
	}
}

func (e *emitter) move(m mach.Move, keepFlags bool) {
	switch from, to := m.From, m.To; {
	case m.Swap:
		e.Emit(x86.Inst{Op: x86.Xchg, Size: 8, Reg: to.Reg(), RM: x86.Direct(from.Reg())})
	case from.Kind() == mach.Constant && to.IsReg():
		e.loadConstant(to.Reg(), ssa.Value(from.Index()), keepFlags)
	case to.IsReg():
		e.load(to.Reg(), from, m.Type)
	case from.IsReg():
		e.store(e.stackAddress(to), from.Reg(), m.Type)
	case from.Kind() == mach.Constant && e.isStorable(ssa.Value(from.Index())):
		bits, _ := e.IR.Scalar(ssa.Value(from.Index()))
		e.Emit(x86.Inst{Op: x86.MovImm, Size: 8, RM: e.stackAddress(to), Imm: int64(bits)})
	default: // the only scratch register is a vector one, which can carry any type
		e.load(scratchReg, from, m.Type)
		e.store(e.stackAddress(to), scratchReg, m.Type)
	}
}

func isVector(r mach.Reg) bool { return r >= x86.X0 }

func (e *emitter) load(to mach.Reg, from mach.Loc, t ssa.Type) {
	enc := encoding{Inst: x86.Inst{Op: x86.Mov, Size: uint8(t.Size()), Reg: to}}
	e.setRM(&enc, from)
	switch {
	case !isVector(to):
	case from.IsReg():
		enc.Op = x86.Vmovaps
	default:
		enc.Op = vectorLoads[mach.SlotSize(t)]
	}
	e.emitPlain(&enc)
}

func (e *emitter) store(to x86.RM, from mach.Reg, t ssa.Type) {
	op := x86.MovTo
	if isVector(from) {
		op = vectorStores[mach.SlotSize(t)]
	}
	e.Emit(x86.Inst{Op: op, Size: uint8(mach.SlotSize(t)), Reg: from, RM: to})
}

// isStorable reports whether the constant v fits the sign-extended immediate of a store.
func (e *emitter) isStorable(v ssa.Value) bool {
	bits, ok := e.IR.Scalar(v)
	return ok && int64(bits) == int64(int32(bits))
}

func (e *emitter) loadConstant(to mach.Reg, v ssa.Value, keepFlags bool) {
	switch bits := e.IR.ConstBits(v); {
	case bits == [2]uint64{} && (isVector(to) || !keepFlags):
		e.zero(to)
	case !isVector(to):
		e.MoveConst(to, bits[0])
	case bits == [2]uint64{math.MaxUint64, math.MaxUint64} && !e.IR.TypeOf(v).IsWide(): // a register equals itself in every lane
		e.Emit(x86.Inst{Op: x86.Vpcmpeqd, Reg: to, V: to, RM: x86.Direct(to)})
	default:
		e.load(to, mach.At(mach.Constant, uint32(v)), e.IR.TypeOf(v))
	}
}

// zero clears r. For a general register it changes the flags.
func (e *emitter) zero(r mach.Reg) {
	if isVector(r) {
		e.Emit(x86.Inst{Op: x86.Vxorps, Reg: r, V: r, RM: x86.Direct(r)})
	} else {
		e.Emit(x86.Inst{Op: x86.Xor, Size: 4, Reg: r, RM: x86.Direct(r)})
	}
}
