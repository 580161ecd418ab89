package legalize

import (
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Native says what the functions of a native object need to know of it.
type Native struct {
	Module *ssa.Module
	// The symbols of C's memmove and memset, and of the thread's pending exception.
	Move, Fill, Pending uint32
	// Throws says which functions may throw, by symbol. It is nil in a module
	// that has nothing to do with exceptions.
	Throws []bool
}

// Resolve rewrites references, globals and what else the machine does in another
// way. It follows ResolvePointers and LowerExceptions.
func (n *Native) Resolve(f *ssa.Func) {
	retype(f, ssa.Ref, ssa.HostRef)
	r := new(rewriter)
	r.Run(f, func(v ssa.Value, inst ssa.Inst) {
		switch x, y, z := inst.Args[0], inst.Args[1], inst.Args[2]; inst.Op {
		case ssa.GlobalGet:
			r.Replace(v, r.Load(inst.Type, n.spaceOf(inst.Index()), r.symbolAddress(inst.Index()), 0))
		case ssa.GlobalSet:
			r.Store(r.TypeOf(x), n.spaceOf(inst.Index()), r.symbolAddress(inst.Index()), 0, x)
		case ssa.MemoryCopy:
			r.EmitList(ssa.Inst{Op: ssa.Call, Aux: ssa.IndexAux(n.Move)}, x, y, z)
		case ssa.MemoryFill:
			r.EmitList(ssa.Inst{Op: ssa.Call, Aux: ssa.IndexAux(n.Fill)}, x, y, z)
		case ssa.RefAddress:
			r.Replace(v, r.address(x))
		case ssa.RefIsNull:
			r.Replace(v, r.BinaryConst(ssa.Eq, r.address(x), 0))
		case ssa.RefEq:
			r.Replace(v, r.Binary(ssa.Eq, r.address(x), r.address(y)))
		case ssa.StackSlot:
			r.alignSlot(v, inst)
		case ssa.StackAlloc:
			r.Replace(v, r.allocate(x, uint64(inst.Alignment())))
		default:
			if inst.Op.HasAddress() {
				inst.Aux, inst.Args[0] = ssa.SpaceAux(ssa.SpaceHeap), r.address(x)
				if inst.Imm >= MaxOffset {
					inst.Args[0], inst.Imm = r.BinaryConst(ssa.Add, inst.Args[0], inst.Imm), 0
				}
			}
			r.Change(v, inst)
		}
	})
}

// spaceOf lets a global share no region with pointers, unless C can take its address.
func (n *Native) spaceOf(global uint32) ssa.Space {
	if n.Module.Symbols[global].Linkage == ssa.Local {
		return ssa.SpaceGlobal
	}
	return ssa.SpaceHeap
}

func (r *rewriter) symbolAddress(symbol uint32) ssa.Value {
	return r.Emit(ssa.Inst{Op: ssa.SymbolAddress, Type: ssa.I64, Aux: ssa.IndexAux(symbol)})
}

// address returns a pointer as it is, and where a reference points for now.
func (r *rewriter) address(x ssa.Value) ssa.Value {
	switch inst := r.Inst(r.Resolve(x)); {
	case inst.Type != ssa.HostRef:
		return x
	case inst.Op == ssa.Const:
		return r.Zero(ssa.I64)
	}
	return r.Emit(ssa.Inst{Op: ssa.RefAddress, Type: ssa.I64, Args: [3]ssa.Value{x}})
}

func (r *rewriter) roundUp(x ssa.Value, align uint64) ssa.Value {
	return r.BinaryConst(ssa.And, r.BinaryConst(ssa.Add, x, align-1), -align)
}

// alignSlot finds a slot that the stack is not aligned for inside a larger one.
func (r *rewriter) alignSlot(v ssa.Value, slot ssa.Inst) {
	if align := uint64(slot.Alignment()); align > stackAlign {
		r.Replace(v, r.roundUp(r.stackSlot(ssa.I64, slot.Imm+align-stackAlign, stackAlign), align))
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
func (r *rewriter) allocate(size ssa.Value, align uint64) ssa.Value {
	take := func(bytes ssa.Value) ssa.Value {
		return r.Emit(ssa.Inst{Op: ssa.StackAlloc, Type: ssa.I64, Aux: ssa.AlignmentAux(stackAlign), Args: [3]ssa.Value{bytes}})
	}
	r.TrapIf(r.BinaryConst(ssa.GtU, size, maxAllocation), trap.StackExhausted)
	align = max(align, stackAlign)
	total := r.BinaryConst(ssa.Add, r.roundUp(size, stackAlign), align-stackAlign)

	test, page, rest := r.NewBlock(), r.NewBlock(), r.NewBlock()
	r.Jump(test)
	r.Continue(test)
	left := r.Emit(ssa.Inst{Op: ssa.Phi, Type: ssa.I64})
	r.Branch(r.BinaryConst(ssa.GtU, left, pageSize), page, rest, ssa.FirstCold)
	r.Continue(page)
	r.Store(ssa.I8, ssa.SpaceHeap, take(r.Const(ssa.I64, pageSize)), 0, r.Zero(ssa.I32))
	r.SetArgs(left, []ssa.Value{total, r.BinaryConst(ssa.Sub, left, pageSize)})
	r.Jump(test)
	r.Continue(rest)
	if align == stackAlign {
		return take(left)
	}
	return r.roundUp(take(left), align)
}
