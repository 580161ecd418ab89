package ir

import "github.com/tamarack/tamarack/internal/ssa"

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
	if _, ok := b.operands(method, operands...); !ok || !b.expects(method, op, ssa.ImmOffset) {
		return Value{}
	}
	return b.emit(method, ssa.Inst{Op: op.core(), Shape: shape.core(), Type: result.core(), Imm: offset}, operands...)
}

// Fence orders all accesses before it ahead of all after it.
func (b *Builder) Fence() { b.emit("Fence", ssa.Inst{Op: ssa.AtomicFence}) }

// MemoryCopy copies size bytes, which may overlap. All operands are Ptrs.
func (b *Builder) MemoryCopy(to, from, size Value) {
	b.emit("MemoryCopy", ssa.Inst{Op: ssa.MemoryCopy}, to, from, size)
}

// MemoryFill sets size bytes to the low byte of the I32 value.
func (b *Builder) MemoryFill(to, value, size Value) {
	b.emit("MemoryFill", ssa.Inst{Op: ssa.MemoryFill}, to, value, size)
}

// MemorySize returns the size of wasm's memory in pages of 64 KiB, as a Ptr.
func (b *Builder) MemorySize() Value { return b.emit("MemorySize", ssa.Inst{Op: ssa.MemorySize}) }

// MemoryGrow adds pages to wasm's memory, and returns its old size, or -1.
func (b *Builder) MemoryGrow(pages Value) Value {
	return b.emit("MemoryGrow", ssa.Inst{Op: ssa.MemoryGrow}, pages)
}

// StackSlot returns a Ptr to memory that lasts until the function returns, and
// starts with any content. It is the same slot each time that control passes here,
// and may be used anywhere in the function. align is a power of two up to 65,536.
func (b *Builder) StackSlot(size uint64, align uint32) Value {
	if !b.ok("StackSlot") {
		return Value{}
	}
	slot := b.code.Add(ssa.Inst{Op: ssa.StackSlot, Type: ssa.Ptr, Imm: size, Aux: ssa.AlignmentAux(align)})
	b.slots = append(b.slots, slot)
	return Value{b, slot}
}

// StackAlloc takes size more bytes from the stack each time that it runs. They last
// until the function returns, or a [Builder.StackRestore] frees them.
func (b *Builder) StackAlloc(size Value, align uint32) Value {
	return b.emit("StackAlloc", ssa.Inst{Op: ssa.StackAlloc, Aux: ssa.AlignmentAux(align)}, size)
}

// StackSave returns a Ptr that stands for the state of the stack.
func (b *Builder) StackSave() Value { return b.emit("StackSave", ssa.Inst{Op: ssa.StackSave}) }

// StackRestore frees what this call of the function has allocated since a StackSave.
func (b *Builder) StackRestore(saved Value) {
	b.emit("StackRestore", ssa.Inst{Op: ssa.StackRestore}, saved)
}

// FrameAddress returns the frame pointer, as C's __builtin_frame_address(0) does.
func (b *Builder) FrameAddress() Value { return b.emit("FrameAddress", ssa.Inst{Op: ssa.StackFrame}) }
