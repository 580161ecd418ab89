package lower

import (
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// join continues in b, and returns a phi of the values that its predecessors bring.
func (l *Lowerer) join(b *ssa.Block, values ...ssa.Value) ssa.Value {
	l.Continue(b)
	return l.EmitList(ssa.Inst{Op: ssa.Phi, Type: l.TypeOf(values[0])}, values...)
}

// perform emits a call that has Go carry out inst on the given operands, and returns its result.
// The call's first argument holds the instruction's Aux in its lower half and Imm in its upper.
func (l *Lowerer) perform(inst ssa.Inst, operands ...ssa.Value) ssa.Value {
	immediates := l.Const(ssa.I64, uint64(inst.Aux.Bits())|inst.Imm<<32)
	l.args = append(l.args[:0], immediates)
	l.args = append(l.args, operands...)
	call := l.EmitList(ssa.Inst{Op: ssa.CallRuntime, Aux: ssa.OpAux(inst.Op), Shape: inst.Shape}, l.args...)
	if inst.Type == ssa.Void {
		return ssa.None
	}
	return l.Result(call, 0, inst.Type)
}

// fixed loads a field of the context that never changes.
func (l *Lowerer) fixed(t ssa.Type, offset uint32) ssa.Value {
	return l.Load(t, ssa.SpaceFixed, l.Context(), uint64(offset))
}

// storeBase loads from the context the base of one of the store's arrays, such as the heap.
// A call may move it.
func (l *Lowerer) storeBase(offset uint64) ssa.Value {
	return l.Load(ssa.I64, ssa.SpaceRuntime, l.Context(), offset)
}

// wide returns an unsigned integer as an I64.
func (l *Lowerer) wide(x ssa.Value) ssa.Value {
	if bits, ok := l.Scalar(x); ok {
		return l.Const(ssa.I64, bits)
	}
	if l.TypeOf(x) == ssa.I64 {
		return x
	}
	return l.Unary(ssa.ExtendI32U, ssa.I64, x)
}

// narrow returns an I64 as the integer type t.
func (l *Lowerer) narrow(x ssa.Value, t ssa.Type) ssa.Value {
	if t == ssa.I64 {
		return x
	}
	return l.Unary(ssa.WrapI64, t, x)
}

// element returns base + index<<shift: the address of an element of 1<<shift bytes.
func (l *Lowerer) element(base, index ssa.Value, shift uint64) ssa.Value {
	return l.Binary(ssa.Add, base, l.BinaryConst(ssa.Shl, l.wide(index), shift))
}

// bound traps unless index is below limit. Addresses must be computed from its result, which
// equals index but stays in bounds even while the processor speculates past the check.
func (l *Lowerer) bound(index, limit ssa.Value, code trap.Code) ssa.Value {
	return l.Emit(ssa.Inst{Op: ssa.Bound, Type: l.TypeOf(index), Aux: ssa.TrapAux(code), Args: [3]ssa.Value{index, limit}})
}

// checkRange traps unless count items from start on lie within the I64 length.
func (l *Lowerer) checkRange(start, count, length ssa.Value, code trap.Code) {
	end := l.Binary(ssa.Add, l.wide(start), l.wide(count))
	if l.TypeOf(start) == ssa.I64 || l.TypeOf(count) == ssa.I64 {
		wrapped := l.Binary(ssa.LtU, end, l.wide(count))
		l.TrapIf(wrapped, code)
	}
	l.TrapIf(l.Binary(ssa.GtU, end, length), code)
}

// loadInst returns a load of the given shape. One of 8 or 16 bits gives an I32.
func loadInst(shape ssa.Type, space ssa.Space, address ssa.Value, offset uint64) ssa.Inst {
	t := shape
	if shape == ssa.I8 || shape == ssa.I16 {
		t = ssa.I32
	}
	return ssa.Inst{Op: ssa.Load, Type: t, Shape: shape, Aux: ssa.SpaceAux(space), Imm: offset, Args: [3]ssa.Value{address}}
}
