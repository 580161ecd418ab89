package lower

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm"
)

func (l *Lowerer) reference(inst ir.Inst) ir.Value {
	switch x := inst.Args[0]; inst.Op {
	case ir.RefNull:
		return l.Zero(inst.Type)
	case ir.RefFunc:
		return l.fixed(ir.I32, l.module.layout.RefFunc(inst.Index()))
	case ir.RefIsNull:
		return l.isNull(x)
	case ir.RefEq:
		return l.Binary(ir.Eq, x, inst.Args[1])
	case ir.RefAsNonNull:
		l.checkNotNull(x, trap.NullReference)
	case ir.RefTest:
		return l.testType(x, wasm.ValType(inst.Imm), trap.None)
	case ir.RefCast:
		l.testType(x, wasm.ValType(inst.Imm), trap.CastFailure)
	case ir.RefI31:
		return l.Unary(ir.Reinterpret, ir.Ref, l.BinaryConst(ir.Add, l.BinaryConst(ir.Shl, x, 1), layout.I31Tag))
	case ir.I31GetS:
		l.checkNotNull(x, trap.NullI31)
		return l.BinaryConst(ir.ShrS, l.bitsOf(x), 1)
	case ir.I31GetU:
		l.checkNotNull(x, trap.NullI31)
		return l.BinaryConst(ir.ShrU, l.bitsOf(x), 1)
	}
	return inst.Args[0]
}

func (l *Lowerer) isNull(ref ir.Value) ir.Value { return l.BinaryConst(ir.Eq, ref, 0) }

func (l *Lowerer) checkNotNull(ref ir.Value, code trap.Code) { l.TrapIf(l.isNull(ref), code) }

// bitsOf returns a reference as a number. If it refers to an object, only its
// low bit outlasts a safepoint, so the optimizer reuses none across one.
func (l *Lowerer) bitsOf(ref ir.Value) ir.Value { return l.Unary(ir.Reinterpret, ir.I32, ref) }
