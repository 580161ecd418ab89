package ir

import core "github.com/tamarack/tamarack/internal/ir"

// Load reads a t at an offset from an address, which is a Ptr or natively a Ref.
// It need not be aligned. For an I8 or an I16, use [Builder.Access].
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
	if _, ok := b.operands(method, operands...); !ok || !b.expects(method, op, core.ImmOffset) {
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
	slot := b.code.Add(core.Inst{Op: core.StackSlot, Type: core.Ptr, Imm: size, Aux: core.AlignmentAux(align)})
	b.slots = append(b.slots, slot)
	return Value{b, slot}
}

// StackAlloc takes size more bytes from the stack each time that it runs. They last
// until the function returns, or a [Builder.StackRestore] frees them.
func (b *Builder) StackAlloc(size Value, align uint32) Value {
	return b.emit("StackAlloc", core.Inst{Op: core.StackAlloc, Aux: core.AlignmentAux(align)}, size)
}

// StackSave returns a Ptr that stands for the state of the stack.
func (b *Builder) StackSave() Value { return b.emit("StackSave", core.Inst{Op: core.StackSave}) }

// StackRestore frees what this call of the function has allocated since a StackSave.
func (b *Builder) StackRestore(saved Value) {
	b.emit("StackRestore", core.Inst{Op: core.StackRestore}, saved)
}

// FrameAddress returns the frame pointer, as C's __builtin_frame_address(0) does.
func (b *Builder) FrameAddress() Value { return b.emit("FrameAddress", core.Inst{Op: core.StackFrame}) }
