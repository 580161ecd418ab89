package target

import (
	"slices"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm"
)

// UnusedMemory is how much of the start of a wasm memory holds nothing, here and
// by default under wasm-ld.
const UnusedMemory = 1024

// Wasm says where the symbols of a module are in a wasm module or object.
type Wasm struct {
	Module *ir.Module
	Ptr    ir.Type
	Index  []uint32 // by symbol, in the index space of its kind
	// Address holds, by symbol, the address of data and the table index of a
	// function. It is nil in an object, where a linker decides them.
	Address []uint64
	// TypeIndex returns the index of the type of an indirect call.
	TypeIndex func(ir.Signature) uint32

	StackPointer uint32 // the global
	// StackLimit, unless it is zero, is the address below which the stack
	// overflows. Then the function StackOverflow is called, which traps.
	StackLimit    uint64
	StackOverflow uint32
}

var valTypes = [...]wasm.ValType{
	ir.I32: wasm.I32, ir.I64: wasm.I64, ir.F32: wasm.F32, ir.F64: wasm.F64, ir.V128: wasm.V128,
	ir.Ref: wasm.ExternRef, ir.Exn: wasm.ExnRef,
}

// ValType returns the wasm type of a portable value.
func (w *Wasm) ValType(t ir.Type) wasm.ValType {
	if t == ir.Ptr {
		t = w.Ptr
	}
	return valTypes[t]
}

// Resolve rewrites what names a symbol, and what wasm does in another way. It
// follows ResolvePointers.
func (w *Wasm) Resolve(f *ir.Func) {
	w.typeNulls(f)
	retype(f, ir.Exn, ir.Ref)
	r := new(rewriter)
	r.Run(f, func(v ir.Value, inst ir.Inst) {
		switch inst.Op {
		case ir.StackMap, ir.KeepAlive: // the engine finds references by itself
			return
		case ir.SymbolAddress:
			if w.Address != nil {
				r.Replace(v, r.Const(w.Ptr, w.Address[inst.Index()]))
			} else {
				r.Keep(v)
			}
			return
		case ir.Call:
			if callee := w.Module.Symbols[inst.Index()]; callee.Variadic {
				w.packArguments(r, v, len(callee.Signature.Params))
			}
		case ir.CallAddress:
			r.Inst(v).Op, r.Inst(v).Aux = ir.CallIndirect, ir.IndexAux(w.TypeIndex(IndirectSignature(f, v, r.Rest)))
		case ir.ReturnCallAddress:
			r.Inst(v).Op, r.Inst(v).Aux = ir.ReturnCallIndirect, ir.IndexAux(w.TypeIndex(IndirectSignature(f, v, r.Rest)))
		}
		if r.Keep(v); inst.Op.NamesSymbol() {
			r.Inst(v).Aux = ir.IndexAux(w.Index[inst.Index()])
		}
	})
}

// IndirectSignature returns the signature of a call through a pointer, which rest
// follows in its block.
func IndirectSignature(f *ir.Func, call ir.Value, rest []ir.Value) ir.Signature {
	signature, args := ir.Signature{Results: f.ResultTypes(rest)}, f.Args(call)
	if f.Inst(call).Op.Has(ir.Terminator) {
		signature.Results = f.Signature.Results
	}
	signature.Params = typesOf(f, args[:len(args)-1])
	return signature
}

func typesOf(f *ir.Func, values []ir.Value) []ir.Type {
	types := make([]ir.Type, len(values))
	for i, v := range values {
		types[i] = f.TypeOf(v)
	}
	return types
}

// typeNulls says which hierarchy each null belongs to, while its type still tells.
func (w *Wasm) typeNulls(f *ir.Func) {
	for v := range ir.Value(len(f.Insts)) {
		if t := f.TypeOf(v); f.Inst(v).Op == ir.Const && (t == ir.Ref || t == ir.Exn) {
			null := f.Add(ir.Inst{Op: ir.RefNull, Type: ir.Ref, Imm: uint64(w.ValType(t))})
			f.Entry().Insts = slices.Insert(f.Entry().Insts, afterParams(f), null)
			f.Replace(v, null)
		}
	}
}

// packArguments passes the variadic arguments of a call as clang does: by the
// address of a buffer in which each is aligned to its size.
func (w *Wasm) packArguments(r *rewriter, call ir.Value, fixed int) {
	args, buffer := slices.Clone(r.Args(call)), r.Zero(w.Ptr)
	if len(args) > fixed {
		buffer = r.stackSlot(w.Ptr, 0, stackAlign)
	}
	for _, arg := range args[fixed:] {
		size := uint64(r.TypeOf(arg).Size())
		offset := alignUp(r.Inst(buffer).Imm, size)
		r.Store(r.TypeOf(arg), 0, buffer, offset, arg)
		r.Inst(buffer).Imm = offset + size
	}
	r.SetArgs(call, append(args[:fixed], buffer))
}

// NameOverflows sends each overflow of the stack to a function, whose name in a
// stack trace tells what happened; wasm has but one trap to offer.
func (w *Wasm) NameOverflows(f *ir.Func) {
	r := new(rewriter)
	r.Run(f, func(v ir.Value, inst ir.Inst) {
		if inst.Op != ir.TrapIf || inst.TrapCode() != trap.StackExhausted || w.StackLimit == 0 {
			r.Keep(v)
			return
		}
		r.LeaveIf(inst.Args[0], func() {
			r.EmitList(ir.Inst{Op: ir.Call, Aux: ir.IndexAux(w.StackOverflow)})
			r.Trap(trap.Unreachable)
		})
	})
}
