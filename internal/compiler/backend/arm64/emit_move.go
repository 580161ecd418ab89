package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// EmitMoves implements codegen.Encoder.
func (e *emitter) EmitMoves(moves []mach.Move, _ bool) {
	for _, m := range moves {
		e.move(m)
	}
}

func (e *emitter) move(m mach.Move) {
	size := int(mach.SlotSize(m.Type))
	from := m.From.Reg()
	to := m.To.Reg()
	switch {
	case m.From.Kind() == mach.Constant && m.To.IsReg():
		e.loadConstant(to, ssa.Value(m.From.Index()))
	case m.From.Kind() == mach.Constant:
		e.storeConstant(e.stackAddress(m.To), ssa.Value(m.From.Index()), size)
	case m.From.IsReg() && m.To.IsReg() && a64.IsVector(to):
		e.Put(a64.Vorr.Of(1) | a64.D(to) | a64.N(from) | a64.M(from))
	case m.From.IsReg() && m.To.IsReg():
		e.Put(a64.Orr.Of(8) | a64.D(to) | a64.N(a64.ZR) | a64.M(from))
	case m.To.IsReg():
		e.access(loads[mach.ClassOf(m.Type)], size, to, e.stackAddress(m.From))
	case m.From.IsReg():
		e.access(stores[mach.ClassOf(m.Type)], size, from, e.stackAddress(m.To))
	default:
		e.copyOnStack(e.stackAddress(m.To), e.stackAddress(m.From), size)
	}
}

// copyOnStack copies through a vector register, since a far address may need scratchReg.
func (e *emitter) copyOnStack(to, from address, size int) {
	e.access(a64.LdrV, size, scratchVector, from)
	e.access(a64.StrV, size, scratchVector, to)
}

func (e *emitter) storeConstant(to address, v ssa.Value, size int) {
	switch bits, isScalar := e.IR.Scalar(v); {
	case isScalar && bits == 0:
		e.access(a64.Str, size, a64.ZR, to)
	case isScalar:
		e.forgetIP0()
		e.MoveConst(a64.IP0, bits)
		e.access(a64.Str, size, a64.IP0, to)
	default:
		e.loadConstant(scratchVector, v)
		e.access(a64.StrV, size, scratchVector, to)
	}
}

// loadConstant loads the constant v. For a vector register it tries, in order, a movi, an fmov of
// an immediate, a short way through a general register, and the pool.
func (e *emitter) loadConstant(to mach.Reg, v ssa.Value) {
	halves := e.IR.ConstBits(v)
	size := e.IR.TypeOf(v).Size()
	x := halves[0]
	if !a64.IsVector(to) {
		e.MoveConst(to, x)
		return
	}
	repeated := x
	if size == 4 {
		repeated |= x << 32
	}
	if movi, ok := a64.VectorConst(repeated); ok && (size < 16 || halves[1] == x) {
		e.Put(movi | a64.D(to))
		return
	}
	if size < 16 {
		if imm, ok := a64.Float(x, size); ok {
			e.Put(a64.FmovImm.Of(size) | a64.D(to) | imm)
			return
		}
		if size == 4 || a64.MoveCost(x, size) <= 2 {
			e.MoveConst(scratchReg, x)
			e.Put(a64.FmovToVector.Of(size) | a64.D(to) | a64.N(scratchReg))
			return
		}
	}
	e.forgetIP0()
	e.LoadLiteral(to, size, e.ConstantLabel(v))
}
