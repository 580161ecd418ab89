package ir

import "github.com/tamarack/tamarack/internal/ssa"

// Op appends an arithmetic operation, a comparison or a conversion, and returns its result. It does
// what the WebAssembly instruction "shape.op" does. For example:
//
//	b.Op(ir.Add, ir.I32, x, y)       // i32.add
//	b.Op(ir.ConvertI32S, ir.F64, x)  // f64.convert_i32_s
//	b.Op(ir.Mul, ir.F32x4, x, y)     // f32x4.mul
//
// So the shape of a conversion is the type of its result. The integer operations also take the shape Ptr.
func (b *Builder) Op(op Op, shape Type, operands ...Value) Value {
	return b.op("Op", op, shape, operands...)
}

func (b *Builder) op(method string, op Op, shape Type, operands ...Value) Value {
	if !b.takesOp(method, op, ssa.NoImm) {
		return Value{}
	}
	return b.emit(method, ssa.Inst{Op: op.core(), Shape: shape.core()}, operands...)
}

// Binary is short for b.Op(op, x.Type(), x, y). It suits operations on two scalars.
func (b *Builder) Binary(op Op, x, y Value) Value { return b.op("Binary", op, x.Type(), x, y) }

// Lane reads or replaces one lane of a vector. The operation is ExtractLane, ExtractLaneS or
// ExtractLaneU, whose operand is the vector, or ReplaceLane, which also takes the new value.
func (b *Builder) Lane(op Op, shape Type, lane uint8, operands ...Value) Value {
	if !b.takesOp("Lane", op, ssa.ImmNumber) {
		return Value{}
	}
	return b.emit("Lane", ssa.Inst{Op: op.core(), Shape: shape.core(), Imm: uint64(lane)}, operands...)
}

// Shuffle returns a vector whose byte i is byte lanes[i] of x and y. The bytes of x are numbered
// from 0 to 15, and those of y from 16 to 31.
func (b *Builder) Shuffle(x, y Value, lanes [16]byte) Value {
	return b.emit("Shuffle", ssa.Inst{Op: ssa.Shuffle, Shape: ssa.I8x16}, x, y, b.Const(Vector(lanes)))
}

// Select returns yes if cond, an I32, is not zero, and otherwise no.
func (b *Builder) Select(cond, yes, no Value) Value {
	return b.emit("Select", ssa.Inst{Op: ssa.Select, Type: yes.Type().core()}, cond, yes, no)
}

// PtrSize returns the size of a Ptr on the target, in bytes. The result is itself a Ptr.
func (b *Builder) PtrSize() Value { return b.emit("PtrSize", ssa.Inst{Op: ssa.PtrSize}) }

// Address returns a Ptr to data or to a function. It is never zero.
func (b *Builder) Address(of Addressable) Value {
	return b.emitWithSymbol("Address", addressed(of), ssa.Inst{Op: ssa.SymbolAddress})
}

// GetGlobal returns the value of a global.
func (b *Builder) GetGlobal(g Global) Value {
	return b.emitWithSymbol("GetGlobal", g.symbol, ssa.Inst{Op: ssa.GlobalGet})
}

// SetGlobal assigns v to a global.
func (b *Builder) SetGlobal(g Global, v Value) {
	b.emitWithSymbol("SetGlobal", g.symbol, ssa.Inst{Op: ssa.GlobalSet}, v)
}

// IsNull returns an I32 that is 1 if a Ref is null, and else 0.
func (b *Builder) IsNull(ref Value) Value {
	return b.emit("IsNull", ssa.Inst{Op: ssa.RefIsNull}, ref)
}

// SameRef returns an I32 that is 1 if two Refs are equal. It is available only in native code.
func (b *Builder) SameRef(x, y Value) Value {
	return b.emit("SameRef", ssa.Inst{Op: ssa.RefEq}, x, y)
}

// RefAddress returns the address that a Ref holds now, as a Ptr. A garbage collector does not update
// the Ptr, so it is stale after a call that moves objects. It is available only in native code.
func (b *Builder) RefAddress(ref Value) Value {
	return b.emit("RefAddress", ssa.Inst{Op: ssa.RefAddress}, ref)
}

// KeepAlive counts as a use of a Ref, so that the stack maps of native code list it up to this point.
func (b *Builder) KeepAlive(ref Value) { b.emit("KeepAlive", ssa.Inst{Op: ssa.KeepAlive}, ref) }
