package legalize

import (
	"slices"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// UnusedMemory is how much of the start of a wasm memory holds nothing, here and
// by default under wasm-ld.
const UnusedMemory = 1024

// Wasm says where the symbols of a module are in a wasm module or object.
type Wasm struct {
	Module *ssa.Module
	Ptr    ssa.Type
	Index  []uint32 // by symbol, in the index space of its kind
	// Address holds, by symbol, the address of data and the table index of a
	// function. It is nil in an object, where a linker decides them.
	Address []uint64
	// TypeIndex returns the index of the type of an indirect call.
	TypeIndex func(ssa.Signature) uint32

	StackPointer uint32 // the global
	// StackLimit, unless it is zero, is the address below which the stack
	// overflows. Then the function StackOverflow is called, which traps.
	StackLimit    uint64
	StackOverflow uint32
}

var valTypes = [...]wasm.ValType{
	ssa.I32: wasm.I32, ssa.I64: wasm.I64, ssa.F32: wasm.F32, ssa.F64: wasm.F64, ssa.V128: wasm.V128,
	ssa.Ref: wasm.ExternRef, ssa.Exn: wasm.ExnRef,
}

// ValType returns the wasm type of a portable value.
func (w *Wasm) ValType(t ssa.Type) wasm.ValType {
	if t == ssa.Ptr {
		t = w.Ptr
	}
	return valTypes[t]
}

// Resolve rewrites what names a symbol, and what wasm does in another way. It
// follows ResolvePointers.
func (w *Wasm) Resolve(f *ssa.Func) {
	w.typeNulls(f)
	retype(f, ssa.Exn, ssa.Ref)
	r := new(rewriter)
	r.Run(f, func(v ssa.Value, inst ssa.Inst) {
		switch inst.Op {
		case ssa.StackMap, ssa.KeepAlive: // the engine finds references by itself
			return
		case ssa.SymbolAddress:
			if w.Address != nil {
				r.Replace(v, r.Const(w.Ptr, w.Address[inst.Index()]))
			} else {
				r.Keep(v)
			}
			return
		case ssa.Call:
			if callee := w.Module.Symbols[inst.Index()]; callee.Variadic {
				w.packArguments(r, v, len(callee.Signature.Params))
			}
		case ssa.CallAddress:
			w.callThroughTable(r, v, ssa.CallIndirect)
		case ssa.ReturnCallAddress:
			w.callThroughTable(r, v, ssa.ReturnCallIndirect)
		}
		r.Keep(v)
		if inst.Op.NamesSymbol() {
			r.Inst(v).Aux = ssa.IndexAux(w.Index[inst.Index()])
		}
	})
}

// callThroughTable gives a call through a pointer another op. The pointer is an index in the table.
func (w *Wasm) callThroughTable(r *rewriter, call ssa.Value, op ssa.Op) {
	typeIndex := w.TypeIndex(IndirectSignature(r.Func, call, r.Rest))
	inst := r.Inst(call)
	inst.Op = op
	inst.Aux = ssa.IndexAux(typeIndex)
}

// IndirectSignature returns the signature of a call through a pointer, which rest
// follows in its block.
func IndirectSignature(f *ssa.Func, call ssa.Value, rest []ssa.Value) ssa.Signature {
	args := f.Args(call) // the pointer is the last
	signature := ssa.Signature{Results: f.ResultTypes(rest)}
	if f.Inst(call).Op.Has(ssa.Terminator) {
		signature.Results = f.Signature.Results
	}
	signature.Params = typesOf(f, args[:len(args)-1])
	return signature
}

// typeNulls turns each null into a RefNull that names its wasm type. It must come before Exn and
// Ref become one type.
func (w *Wasm) typeNulls(f *ssa.Func) {
	for v := range ssa.Value(len(f.Insts)) {
		t := f.TypeOf(v)
		isReference := t == ssa.Ref || t == ssa.Exn
		if isReference && f.Inst(v).Op == ssa.Const {
			null := f.Add(ssa.Inst{Op: ssa.RefNull, Type: ssa.Ref, Imm: uint64(w.ValType(t))})
			prependToEntry(f, null)
			f.Replace(v, null)
		}
	}
}

// packArguments passes the variadic arguments of a call as clang does: by the
// address of a buffer in which each is aligned to its size.
func (w *Wasm) packArguments(r *rewriter, call ssa.Value, fixed int) {
	args := slices.Clone(r.Args(call))
	buffer := r.Zero(w.Ptr)
	if len(args) > fixed {
		buffer = r.stackSlot(w.Ptr, 0, stackAlign)
	}
	for _, arg := range args[fixed:] {
		size := uint64(r.TypeOf(arg).Size())
		offset := alignUp(r.Inst(buffer).Imm, size)
		r.Store(r.TypeOf(arg), 0, buffer, offset, arg)
		r.Inst(buffer).Imm = offset + size // the slot grows
	}
	r.SetArgs(call, append(args[:fixed], buffer))
}

// NameOverflows sends each overflow of the stack to a function, whose name in a
// stack trace tells what happened; wasm has but one trap to offer.
func (w *Wasm) NameOverflows(f *ssa.Func) {
	r := new(rewriter)
	r.Run(f, func(v ssa.Value, inst ssa.Inst) {
		isOverflow := inst.Op == ssa.TrapIf && inst.TrapCode() == trap.StackExhausted
		if !isOverflow || w.StackLimit == 0 {
			r.Keep(v)
			return
		}
		r.LeaveIf(inst.Args[0], func() {
			r.EmitList(ssa.Inst{Op: ssa.Call, Aux: ssa.IndexAux(w.StackOverflow)})
			r.Trap(trap.Unreachable)
		})
	})
}
