package lower

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// reference lowers the operations on references that touch no field. Null is zero, and an i31 is
// its number shifted left by one, with the low bit set.
func (l *Lowerer) reference(inst ssa.Inst) ssa.Value {
	x := inst.Args[0]
	switch inst.Op {
	case ssa.RefNull:
		return l.Zero(inst.Type)
	case ssa.RefFunc:
		return l.fixed(ssa.I32, l.module.layout.RefFunc(inst.Index()))
	case ssa.RefIsNull:
		return l.isNull(x)
	case ssa.RefEq:
		return l.Binary(ssa.Eq, x, inst.Args[1])
	case ssa.RefAsNonNull:
		l.checkNotNull(x, trap.NullReference)
	case ssa.RefTest:
		return l.testType(x, wasm.ValType(inst.Imm), trap.None)
	case ssa.RefCast:
		l.testType(x, wasm.ValType(inst.Imm), trap.CastFailure)
	case ssa.RefI31:
		tagged := l.BinaryConst(ssa.Add, l.BinaryConst(ssa.Shl, x, 1), layout.I31Tag)
		return l.Unary(ssa.Reinterpret, ssa.Ref, tagged)
	case ssa.I31GetS:
		l.checkNotNull(x, trap.NullI31)
		return l.BinaryConst(ssa.ShrS, l.bitsOf(x), 1)
	case ssa.I31GetU:
		l.checkNotNull(x, trap.NullI31)
		return l.BinaryConst(ssa.ShrU, l.bitsOf(x), 1)
	}
	return x // casts and conversions change only the static type
}

func (l *Lowerer) isNull(ref ssa.Value) ssa.Value { return l.BinaryConst(ssa.Eq, ref, 0) }

func (l *Lowerer) checkNotNull(ref ssa.Value, code trap.Code) { l.TrapIf(l.isNull(ref), code) }

// bitsOf returns a reference as a number. If it refers to an object, only its
// low bit outlasts a safepoint, so the optimizer reuses none across one.
func (l *Lowerer) bitsOf(ref ssa.Value) ssa.Value { return l.Unary(ssa.Reinterpret, ssa.I32, ref) }
