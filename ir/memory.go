package ir

import "github.com/tamarack/tamarack/internal/ssa"

// Load reads a value of type t from address+offset, which need not be aligned. The address is a Ptr
// or, in native code, a Ref. To read an I8 or an I16, use [Builder.Access].
func (b *Builder) Load(t Type, address Value, offset uint64) Value {
	return b.access("Load", Load, t, t, offset, address)
}

// Store writes v to address+offset, which is as for [Builder.Load]. To write only the low bytes of v,
// use [Builder.Access].
func (b *Builder) Store(address Value, offset uint64, v Value) {
	b.access("Store", Store, v.Type(), 0, offset, address, v)
}

// Access appends any load, store or atomic operation on the memory at address+offset. The shape is
// the type of the data in memory, which may be narrower than the operands and the result. The type
// result is that of the returned Value, or 0 for a store. For example:
//
//	b.Access(ir.LoadS, ir.I8, ir.I32, p, 0)   // i32.load8_s
//	b.Access(ir.Store, ir.I16, 0, p, 0, x)    // i32.store16, if x is an I32
func (b *Builder) Access(op Op, shape, result Type, address Value, offset uint64, operands ...Value) Value {
	return b.access("Access", op, shape, result, offset, append([]Value{address}, operands...)...)
}

func (b *Builder) access(method string, op Op, shape, result Type, offset uint64, operands ...Value) Value {
	if _, ok := b.operands(method, operands...); !ok || !b.takesOp(method, op, ssa.ImmOffset) {
		return Value{}
	}
	return b.emit(method, ssa.Inst{Op: op.core(), Shape: shape.core(), Type: result.core(), Imm: offset}, operands...)
}

// Fence appends a memory barrier: all accesses before it take effect before all those after it.
func (b *Builder) Fence() { b.emit("Fence", ssa.Inst{Op: ssa.AtomicFence}) }

// MemoryCopy copies size bytes, like C's memmove: the ranges may overlap. All operands are Ptrs.
func (b *Builder) MemoryCopy(to, from, size Value) {
	b.emit("MemoryCopy", ssa.Inst{Op: ssa.MemoryCopy}, to, from, size)
}

// MemoryFill sets size bytes to the low byte of value, an I32, like C's memset.
func (b *Builder) MemoryFill(to, value, size Value) {
	b.emit("MemoryFill", ssa.Inst{Op: ssa.MemoryFill}, to, value, size)
}

// MemorySize returns the size of WebAssembly's linear memory in pages of 64 KiB, as a Ptr.
func (b *Builder) MemorySize() Value { return b.emit("MemorySize", ssa.Inst{Op: ssa.MemorySize}) }

// MemoryGrow adds pages to WebAssembly's linear memory. It returns the old size in pages, or -1 if
// the memory cannot grow.
func (b *Builder) MemoryGrow(pages Value) Value {
	return b.emit("MemoryGrow", ssa.Inst{Op: ssa.MemoryGrow}, pages)
}

// StackSlot reserves size bytes in the function's stack frame, and returns a Ptr to them. They are
// not initialized, and last until the function returns. The slot is reserved once, even in a loop,
// and the Ptr may be used anywhere in the function. align must be a power of two, up to 65,536.
func (b *Builder) StackSlot(size uint64, align uint32) Value {
	if !b.ok("StackSlot") {
		return Value{}
	}
	slot := b.code.Add(ssa.Inst{Op: ssa.StackSlot, Type: ssa.Ptr, Imm: size, Aux: ssa.AlignmentAux(align)})
	b.slots = append(b.slots, slot)
	return Value{b, slot}
}

// StackAlloc takes size more bytes from the stack each time that it runs, like C's alloca, and returns
// a Ptr to them. They last until the function returns, or until [Builder.StackRestore] frees them.
func (b *Builder) StackAlloc(size Value, align uint32) Value {
	return b.emit("StackAlloc", ssa.Inst{Op: ssa.StackAlloc, Aux: ssa.AlignmentAux(align)}, size)
}

// StackSave returns a Ptr that records the state of the stack, for [Builder.StackRestore].
func (b *Builder) StackSave() Value { return b.emit("StackSave", ssa.Inst{Op: ssa.StackSave}) }

// StackRestore frees what [Builder.StackAlloc] has allocated since saved was returned by
// [Builder.StackSave], in the same call of the function.
func (b *Builder) StackRestore(saved Value) {
	b.emit("StackRestore", ssa.Inst{Op: ssa.StackRestore}, saved)
}

// FrameAddress returns the frame pointer, as C's __builtin_frame_address(0) does.
func (b *Builder) FrameAddress() Value { return b.emit("FrameAddress", ssa.Inst{Op: ssa.StackFrame}) }
