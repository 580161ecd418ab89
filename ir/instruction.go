package ir

import core "github.com/tamarack/tamarack/internal/ir"

// Op appends arithmetic, a comparison or a conversion: what the wasm instruction
// whose name is the shape, a dot and op does. So the shape of a conversion is the
// type of its result. Ptr has the integer operations.
func (b *Builder) Op(op Op, shape Type, operands ...Value) Value {
	if !b.expects("Op", op, core.ImmNone) {
		return Value{}
	}
	return b.emit("Op", core.Inst{Op: op.core(), Shape: shape.core()}, operands...)
}

// Binary is [Builder.Op] on two scalars, whose type is the shape.
func (b *Builder) Binary(op Op, x, y Value) Value { return b.Op(op, x.Type(), x, y) }

// Lane appends ExtractLane, ExtractLaneS, ExtractLaneU or ReplaceLane.
func (b *Builder) Lane(op Op, shape Type, lane uint8, operands ...Value) Value {
	if !b.expects("Lane", op, core.ImmIndex) {
		return Value{}
	}
	return b.emit("Lane", core.Inst{Op: op.core(), Shape: shape.core(), Imm: uint64(lane)}, operands...)
}

// expects reports whether op is one that a method appends.
func (b *Builder) expects(method string, op Op, immediates core.Immediates) bool {
	if b.ok(method) && (op.core() == core.Invalid || op.core().Info().Immediates != immediates) {
		b.fail(method, "it does not take the operation %v", op)
	}
	return b.ok(method)
}

// Shuffle returns the bytes of x and y, numbered from 0 to 31, that lanes names.
func (b *Builder) Shuffle(x, y Value, lanes [16]byte) Value {
	return b.emit("Shuffle", core.Inst{Op: core.Shuffle, Shape: core.I8x16}, x, y, b.Const(Vector(lanes)))
}

// Select returns yes if the I32 cond is not zero, and else no.
func (b *Builder) Select(cond, yes, no Value) Value {
	return b.emit("Select", core.Inst{Op: core.Select, Type: yes.Type().core()}, cond, yes, no)
}

// PtrSize returns, as a Ptr, the bytes that a Ptr takes on the target.
func (b *Builder) PtrSize() Value { return b.emit("PtrSize", core.Inst{Op: core.PtrSize}) }

// Address returns a Ptr to data or to a function. It is never zero.
func (b *Builder) Address(of Addressable) Value {
	return b.emitWith("Address", addressed(of), core.Inst{Op: core.SymbolAddress})
}

// GetGlobal returns the value of a global.
func (b *Builder) GetGlobal(g Global) Value {
	return b.emitWith("GetGlobal", g.symbol, core.Inst{Op: core.GlobalGet})
}

// SetGlobal gives a global a value.
func (b *Builder) SetGlobal(g Global, v Value) {
	b.emitWith("SetGlobal", g.symbol, core.Inst{Op: core.GlobalSet}, v)
}

// Load reads a t at an offset from an address, which is a Ptr or natively a Ref.
// It need not be aligned.
func (b *Builder) Load(t Type, address Value, offset uint64) Value {
	return b.access("Load", Load, t, t, offset, address)
}

// Store writes all of v.
func (b *Builder) Store(address Value, offset uint64, v Value) {
	b.access("Store", Store, v.Type(), 0, offset, address, v)
}

// Access appends any load, store or atomic operation. Memory holds shape, which may
// be narrower than the operands and than result, the type of the value if there is one.
func (b *Builder) Access(op Op, shape, result Type, address Value, offset uint64, operands ...Value) Value {
	return b.access("Access", op, shape, result, offset, append([]Value{address}, operands...)...)
}

func (b *Builder) access(method string, op Op, shape, result Type, offset uint64, operands ...Value) Value {
	if _, ok := b.operands(method, operands...); !ok || !b.expects(method, op, core.ImmAccess) {
		return Value{}
	}
	return b.emit(method, core.Inst{Op: op.core(), Shape: shape.core(), Type: result.core(), Imm: offset}, operands...)
}

// Fence orders all accesses before it ahead of all after it.
func (b *Builder) Fence() { b.emit("Fence", core.Inst{Op: core.AtomicFence}) }

// MemoryCopy copies size bytes, which may overlap. All operands are Ptrs.
func (b *Builder) MemoryCopy(to, from, size Value) {
	b.emit("MemoryCopy", core.Inst{Op: core.MemoryCopy}, to, from, size)
}

// MemoryFill sets size bytes to the low byte of the I32 value.
func (b *Builder) MemoryFill(to, value, size Value) {
	b.emit("MemoryFill", core.Inst{Op: core.MemoryFill}, to, value, size)
}

// MemorySize returns the size of wasm's memory in pages of 64 KiB, as a Ptr.
func (b *Builder) MemorySize() Value { return b.emit("MemorySize", core.Inst{Op: core.MemorySize}) }

// MemoryGrow adds pages to wasm's memory, and returns its old size, or -1.
func (b *Builder) MemoryGrow(pages Value) Value {
	return b.emit("MemoryGrow", core.Inst{Op: core.MemoryGrow}, pages)
}

// StackSlot returns a Ptr to memory that lasts until the function returns, and
// starts with any content. It is the same slot each time that control passes here,
// and may be used anywhere in the function. align is a power of two up to 65,536.
func (b *Builder) StackSlot(size uint64, align uint32) Value {
	if !b.ok("StackSlot") {
		return Value{}
	}
	slot := b.code.Add(core.Inst{Op: core.StackSlot, Type: core.Ptr, Imm: size, Aux: align})
	b.slots = append(b.slots, slot)
	return Value{b, slot}
}

// StackAlloc takes size more bytes from the stack each time that it runs. They last
// until the function returns, or a [Builder.StackRestore] frees them.
func (b *Builder) StackAlloc(size Value, align uint32) Value {
	return b.emit("StackAlloc", core.Inst{Op: core.StackAlloc, Aux: align}, size)
}

// StackSave returns a Ptr that stands for the state of the stack.
func (b *Builder) StackSave() Value { return b.emit("StackSave", core.Inst{Op: core.StackSave}) }

// StackRestore frees what this call of the function has allocated since a StackSave.
func (b *Builder) StackRestore(saved Value) {
	b.emit("StackRestore", core.Inst{Op: core.StackRestore}, saved)
}

// FrameAddress returns the frame pointer, as C's __builtin_frame_address(0) does.
func (b *Builder) FrameAddress() Value { return b.emit("FrameAddress", core.Inst{Op: core.StackFrame}) }

// IsNull returns an I32 that is 1 if a Ref is null, and else 0.
func (b *Builder) IsNull(ref Value) Value {
	return b.emit("IsNull", core.Inst{Op: core.RefIsNull}, ref)
}

// SameRef returns an I32 that is 1 if two Refs are equal. Only native code has it.
func (b *Builder) SameRef(x, y Value) Value {
	return b.emit("SameRef", core.Inst{Op: core.RefEq}, x, y)
}

// RefAddress returns a Ptr to where a Ref points now. The collector does not update
// it, so it is stale after a call that moves objects. Only native code has it.
func (b *Builder) RefAddress(ref Value) Value {
	return b.emit("RefAddress", core.Inst{Op: core.RefAddress}, ref)
}

// KeepAlive keeps a Ref in the stack maps of native code up to here.
func (b *Builder) KeepAlive(ref Value) { b.emit("KeepAlive", core.Inst{Op: core.KeepAlive}, ref) }
