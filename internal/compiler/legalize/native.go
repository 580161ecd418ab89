package legalize

import (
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
		x, y, z := inst.Args[0], inst.Args[1], inst.Args[2]
		switch inst.Op {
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
				inst = r.nativeAccess(inst)
			}
			r.Change(v, inst)
		}
	})
}

// nativeAccess returns a load or a store whose address is a number, and whose offset the back
// ends can encode.
func (r *rewriter) nativeAccess(access ssa.Inst) ssa.Inst {
	access.Aux = ssa.SpaceAux(ssa.SpaceHeap)
	access.Args[0] = r.address(access.Args[0])
	if access.Imm >= MaxOffset {
		access.Args[0] = r.BinaryConst(ssa.Add, access.Args[0], access.Imm)
		access.Imm = 0
	}
	return access
}

// spaceOf returns the space of a global. No pointer can point to a local one, so the optimizer
// may keep it apart from the heap. C can take the address of any other.
func (n *Native) spaceOf(global uint32) ssa.Space {
	if n.Module.Symbols[global].Linkage == ssa.Local {
		return ssa.SpaceGlobal
	}
	return ssa.SpaceHeap
}

// address returns a pointer as it is. For a reference it returns where that points until the
// next collection.
func (r *rewriter) address(x ssa.Value) ssa.Value {
	switch inst := r.Inst(r.Resolve(x)); {
	case inst.Type != ssa.HostRef:
		return x
	case inst.Op == ssa.Const:
		return r.Zero(ssa.I64)
	}
	return r.Emit(ssa.Inst{Op: ssa.RefAddress, Type: ssa.I64, Args: [3]ssa.Value{x}})
}
