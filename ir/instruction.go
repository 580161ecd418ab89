package ir

import "github.com/tamarack/tamarack/internal/ssa"

// Op appends arithmetic, a comparison or a conversion: what the wasm instruction
// whose name is the shape, a dot and op does. So the shape of a conversion is the
// type of its result. Ptr has the integer operations.
func (b *Builder) Op(op Op, shape Type, operands ...Value) Value {
	return b.op("Op", op, shape, operands...)
}

func (b *Builder) op(method string, op Op, shape Type, operands ...Value) Value {
	if !b.expects(method, op, ssa.NoImm) {
		return Value{}
	}
	return b.emit(method, ssa.Inst{Op: op.core(), Shape: shape.core()}, operands...)
}

// Binary is [Builder.Op] on two scalars, whose type is the shape.
func (b *Builder) Binary(op Op, x, y Value) Value { return b.op("Binary", op, x.Type(), x, y) }

// Lane appends ExtractLane, ExtractLaneS, ExtractLaneU or ReplaceLane.
func (b *Builder) Lane(op Op, shape Type, lane uint8, operands ...Value) Value {
	if !b.expects("Lane", op, ssa.ImmNumber) {
		return Value{}
	}
	return b.emit("Lane", ssa.Inst{Op: op.core(), Shape: shape.core(), Imm: uint64(lane)}, operands...)
}

// expects reports whether op is one that a method appends.
func (b *Builder) expects(method string, op Op, imm ssa.ImmKind) bool {
	if b.ok(method) && (op.core() == ssa.Invalid || op.core().Info().Imm != imm) {
		b.fail(method, "it does not take the operation %v", op)
	}
	return b.ok(method)
}

// Shuffle returns the bytes of x and y, numbered from 0 to 31, that lanes names.
func (b *Builder) Shuffle(x, y Value, lanes [16]byte) Value {
	return b.emit("Shuffle", ssa.Inst{Op: ssa.Shuffle, Shape: ssa.I8x16}, x, y, b.Const(Vector(lanes)))
}

// Select returns yes if the I32 cond is not zero, and else no.
func (b *Builder) Select(cond, yes, no Value) Value {
	return b.emit("Select", ssa.Inst{Op: ssa.Select, Type: yes.Type().core()}, cond, yes, no)
}

// PtrSize returns, as a Ptr, the bytes that a Ptr takes on the target.
func (b *Builder) PtrSize() Value { return b.emit("PtrSize", ssa.Inst{Op: ssa.PtrSize}) }

// Address returns a Ptr to data or to a function. It is never zero.
func (b *Builder) Address(of Addressable) Value {
	return b.emitWith("Address", addressed(of), ssa.Inst{Op: ssa.SymbolAddress})
}

// GetGlobal returns the value of a global.
func (b *Builder) GetGlobal(g Global) Value {
	return b.emitWith("GetGlobal", g.symbol, ssa.Inst{Op: ssa.GlobalGet})
}

// SetGlobal gives a global a value.
func (b *Builder) SetGlobal(g Global, v Value) {
	b.emitWith("SetGlobal", g.symbol, ssa.Inst{Op: ssa.GlobalSet}, v)
}

// IsNull returns an I32 that is 1 if a Ref is null, and else 0.
func (b *Builder) IsNull(ref Value) Value {
	return b.emit("IsNull", ssa.Inst{Op: ssa.RefIsNull}, ref)
}

// SameRef returns an I32 that is 1 if two Refs are equal. Only native code has it.
func (b *Builder) SameRef(x, y Value) Value {
	return b.emit("SameRef", ssa.Inst{Op: ssa.RefEq}, x, y)
}

// RefAddress returns a Ptr to where a Ref points now. The collector does not update
// it, so it is stale after a call that moves objects. Only native code has it.
func (b *Builder) RefAddress(ref Value) Value {
	return b.emit("RefAddress", ssa.Inst{Op: ssa.RefAddress}, ref)
}

// KeepAlive keeps a Ref in the stack maps of native code up to here.
func (b *Builder) KeepAlive(ref Value) { b.emit("KeepAlive", ssa.Inst{Op: ssa.KeepAlive}, ref) }
