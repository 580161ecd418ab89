package target

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/trap"
)

// Native says what the functions of a native object need to know of it.
type Native struct {
	Module *ir.Module
	// The symbols of C's memmove and memset, and of the thread's pending exception.
	Move, Fill, Pending uint32
	// Throws says which functions may throw, by symbol. It is nil in a module
	// that has nothing to do with exceptions.
	Throws []bool
}

// Resolve rewrites references, globals and what else the machine does in another
// way. It follows ResolvePointers and LowerExceptions.
func (n *Native) Resolve(f *ir.Func) {
	retype(f, ir.Ref, ir.HostRef)
	r := new(rewriter)
	r.Run(f, func(v ir.Value, inst ir.Inst) {
		switch x, y, z := inst.Args[0], inst.Args[1], inst.Args[2]; inst.Op {
		case ir.GlobalGet:
			r.Replace(v, r.Load(inst.Type, n.spaceOf(inst.Index()), r.symbolAddress(inst.Index()), 0))
		case ir.GlobalSet:
			r.Store(r.TypeOf(x), n.spaceOf(inst.Index()), r.symbolAddress(inst.Index()), 0, x)
		case ir.MemoryCopy:
			r.EmitList(ir.Inst{Op: ir.Call, Aux: ir.IndexAux(n.Move)}, x, y, z)
		case ir.MemoryFill:
			r.EmitList(ir.Inst{Op: ir.Call, Aux: ir.IndexAux(n.Fill)}, x, y, z)
		case ir.RefAddress:
			r.Replace(v, r.address(x))
		case ir.RefIsNull:
			r.Replace(v, r.BinaryConst(ir.Eq, r.address(x), 0))
		case ir.RefEq:
			r.Replace(v, r.Binary(ir.Eq, r.address(x), r.address(y)))
		case ir.StackSlot:
			r.alignSlot(v, inst)
		case ir.StackAlloc:
			r.Replace(v, r.allocate(x, uint64(inst.Alignment())))
		default:
			if inst.Op.HasAddress() {
				inst.Aux, inst.Args[0] = ir.SpaceAux(ir.SpaceHeap), r.address(x)
				if inst.Imm >= maxOffset {
					inst.Args[0], inst.Imm = r.BinaryConst(ir.Add, inst.Args[0], inst.Imm), 0
				}
			}
			r.Change(v, inst)
		}
	})
}

// spaceOf lets a global share no region with pointers, unless C can take its address.
func (n *Native) spaceOf(global uint32) ir.Space {
	if n.Module.Symbols[global].Linkage == ir.Local {
		return ir.SpaceGlobal
	}
	return ir.SpaceHeap
}

func (r *rewriter) symbolAddress(symbol uint32) ir.Value {
	return r.Emit(ir.Inst{Op: ir.SymbolAddress, Type: ir.I64, Aux: ir.IndexAux(symbol)})
}

// address returns a pointer as it is, and where a reference points for now.
func (r *rewriter) address(x ir.Value) ir.Value {
	switch inst := r.Inst(r.Resolve(x)); {
	case inst.Type != ir.HostRef:
		return x
	case inst.Op == ir.Const:
		return r.Zero(ir.I64)
	}
	return r.Emit(ir.Inst{Op: ir.RefAddress, Type: ir.I64, Args: [3]ir.Value{x}})
}

func (r *rewriter) roundUp(x ir.Value, align uint64) ir.Value {
	return r.BinaryConst(ir.And, r.BinaryConst(ir.Add, x, align-1), -align)
}

// alignSlot finds a slot that the stack is not aligned for inside a larger one.
func (r *rewriter) alignSlot(v ir.Value, slot ir.Inst) {
	if align := uint64(slot.Alignment()); align > stackAlign {
		r.Replace(v, r.roundUp(r.stackSlot(ir.I64, slot.Imm+align-stackAlign, stackAlign), align))
	} else {
		r.Keep(v)
	}
}

const (
	pageSize = 4096
	// maxAllocation is more than any stack holds, and too little to wrap.
	maxAllocation = 1 << 46
)

// allocate takes memory from the stack a page at a time and touches each, lest it
// step over the guard at the stack's end.
func (r *rewriter) allocate(size ir.Value, align uint64) ir.Value {
	take := func(bytes ir.Value) ir.Value {
		return r.Emit(ir.Inst{Op: ir.StackAlloc, Type: ir.I64, Aux: ir.AlignmentAux(stackAlign), Args: [3]ir.Value{bytes}})
	}
	r.TrapIf(r.BinaryConst(ir.GtU, size, maxAllocation), trap.StackExhausted)
	align = max(align, stackAlign)
	total := r.BinaryConst(ir.Add, r.roundUp(size, stackAlign), align-stackAlign)

	test, page, rest := r.NewBlock(), r.NewBlock(), r.NewBlock()
	r.Jump(test)
	r.Continue(test)
	left := r.Emit(ir.Inst{Op: ir.Phi, Type: ir.I64})
	r.Branch(r.BinaryConst(ir.GtU, left, pageSize), page, rest, ir.FirstCold)
	r.Continue(page)
	r.Store(ir.I8, ir.SpaceHeap, take(r.Const(ir.I64, pageSize)), 0, r.Zero(ir.I32))
	r.SetArgs(left, []ir.Value{total, r.BinaryConst(ir.Sub, left, pageSize)})
	r.Jump(test)
	r.Continue(rest)
	if align == stackAlign {
		return take(left)
	}
	return r.roundUp(take(left), align)
}
