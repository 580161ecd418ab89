package wasm

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The IR tells references apart only as far as machines do. Their wasm types are
// inferred here: most follow from a declaration, and a join takes the least upper
// bound, which is below whatever type the source gave it.
//
// Locals are nullable, so that none has to be set before its block is entered.
// An operand that must not be null gets a ref.as_non_null, which cannot fail.

// untypedNull is the type of a null constant, whose user gives it a hierarchy.
const untypedNull wasm.ValType = 0

func nullable(t wasm.ValType) wasm.ValType {
	if !t.IsRef() {
		return t
	}
	return wasm.Ref(t.Heap(), true)
}

func refTo[T uint32 | uint64](index T) wasm.ValType { return wasm.Ref(wasm.HeapType(index), true) }

func isReference(t ssa.Type) bool { return t == ssa.Ref || t == ssa.FuncRef }

func (b *Backend) inferTypes() {
	f := b.f
	b.values = container.Sized(b.values, len(f.Insts))
	for v := range f.Insts {
		inst := &f.Insts[v]
		b.values[v] = value{typ: numberTypes[inst.Type], operation: noOperation, constant: inst.Op == ssa.Const}
	}
	b.references = b.references[:0]
	for _, block := range f.Blocks {
		for _, v := range block.Insts {
			if t := f.TypeOf(v); isReference(t) {
				b.references = append(b.references, v)
			} else if t != ssa.Void && numberTypes[t] == 0 {
				refuse("WebAssembly has no values of type %v", t)
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, v := range b.references {
			t := b.referenceType(v)
			if t != untypedNull && b.module.Features&TypedReferences == 0 {
				t = wasm.Ref(b.module.resolve(t).Top(), true)
			}
			changed = changed || t != b.values[v].typ
			b.values[v].typ = t
		}
	}
	if len(b.references) > 0 {
		b.dropKnownReferences()
	}
}

// dropKnownReferences replaces what can only be null, and refinements that say
// nothing new.
func (b *Backend) dropKnownReferences() {
	f := b.f
	for _, v := range b.references {
		inst := *f.Inst(v)
		switch t := b.values[v].typ; {
		case t == untypedNull && inst.Op == ssa.RefAsNonNull: // selected as a trap
		case t == untypedNull:
			f.Replace(v, b.number(inst.Type, 0))
		case inst.Op == ssa.RefRefine:
			if from := b.values[inst.Args[0]].typ; from == untypedNull || b.module.isBelow(from, t) {
				f.Replace(v, inst.Args[0])
			}
		}
	}
	f.DropAliases()
}

func (b *Backend) referenceType(v ssa.Value) wasm.ValType {
	m, inst := b.module, b.f.Inst(v)
	switch inst.Op {
	case ssa.Phi, ssa.Select:
		t := b.values[v].typ
		for _, arg := range b.f.Args(v) {
			if other := b.values[arg].typ; other.IsRef() {
				t = m.join(t, other)
			}
		}
		return t
	case ssa.Param:
		return b.signature.Params[inst.Imm]
	case ssa.Result:
		return m.callee(b.f.Inst(inst.Args[0])).Results[inst.Imm]
	case ssa.GlobalGet:
		return m.GlobalTypes[inst.Index()].Type
	case ssa.TableGet:
		return m.TableTypes[inst.Index()].Elem
	case ssa.RefNull, ssa.RefCast, ssa.RefRefine, ssa.RefAsNonNull:
		if inst.Imm == 0 {
			return nullable(b.values[inst.Args[0]].typ)
		}
		return wasm.ValType(inst.Imm)
	case ssa.RefFunc:
		return wasm.Ref(wasm.HeapType(m.FuncTypes[inst.Index()]), false)
	case ssa.RefI31:
		return wasm.Ref(wasm.HeapI31, false)
	case ssa.AnyConvertExtern:
		return wasm.AnyRef
	case ssa.ExternConvertAny:
		return wasm.ExternRef
	case ssa.StructGet:
		return m.Types[inst.Index()].Fields[inst.Imm].Type
	case ssa.ArrayGet:
		return m.Types[inst.Index()].Fields[0].Type
	case ssa.Caught, ssa.ExnNew:
		return wasm.ExnRef
	case ssa.ExnGet:
		return m.payload(inst.Index())[inst.Imm]
	}
	if !inst.Op.Has(ssa.Safepoint) {
		refuse("%v cannot give a reference in WebAssembly", inst.Op)
	}
	return wasm.Ref(wasm.HeapType(inst.Index()), false)
}

// expectedType returns a type that suits operand i of v, a reference.
func (b *Backend) expectedType(v ssa.Value, i int) wasm.ValType {
	m, inst := b.module, b.f.Inst(v)
	switch op := inst.Op; {
	case op.Has(ssa.IsCall):
		if params := m.callee(inst).Params; i < len(params) {
			return params[i]
		}
		return refTo(inst.Index())
	case op == ssa.StructNew:
		return m.Types[inst.Index()].Fields[i].Type
	case op == ssa.StructSet && i == 1:
		return m.Types[inst.Index()].Fields[inst.Imm].Type
	case op == ssa.ArrayNew, op == ssa.ArrayNewFixed, i == 2 && (op == ssa.ArraySet || op == ssa.ArrayFill):
		return m.Types[inst.Index()].Fields[0].Type
	case op == ssa.ArrayCopy && i == 2:
		return refTo(inst.Imm)
	case op == ssa.ArrayLen:
		return wasm.Ref(wasm.HeapArray, true)
	case op.Class() == ssa.ClassStruct, op.Class() == ssa.ClassArray:
		return refTo(inst.Index())
	}
	switch inst.Op {
	case ssa.Return:
		return b.signature.Results[i]
	case ssa.Select:
		return b.values[v].typ
	case ssa.GlobalSet:
		return m.GlobalTypes[inst.Index()].Type
	case ssa.TableSet, ssa.TableGrow, ssa.TableFill:
		return m.TableTypes[inst.Index()].Elem
	case ssa.RefTest, ssa.RefCast, ssa.RefRefine:
		return nullable(wasm.ValType(inst.Imm))
	case ssa.RefEq, ssa.Eq, ssa.Ne:
		return wasm.Ref(wasm.HeapEq, true)
	case ssa.I31GetS, ssa.I31GetU:
		return wasm.Ref(wasm.HeapI31, true)
	case ssa.ExternConvertAny:
		return wasm.AnyRef
	case ssa.ExnNew:
		return m.payload(inst.Index())[i]
	case ssa.ExnIs, ssa.ExnGet, ssa.Throw:
		return wasm.ExnRef
	}
	return wasm.ExternRef
}

func (m *Module) callee(call *ssa.Inst) *wasm.FuncType {
	if call.Op == ssa.Call || call.Op == ssa.ReturnCall {
		return m.Signature(call.Index())
	}
	return &m.Types[call.Index()].Func
}

func (m *Module) payload(tag uint32) []wasm.ValType { return m.Types[m.TagTypes[tag]].Func.Params }

func (m *Module) resolve(t wasm.ValType) canon.ValType { return canon.Resolve(m.Canon, t) }

// isBelow compares the heap types of two references.
func (m *Module) isBelow(t, super wasm.ValType) bool {
	return m.resolve(t).Matches(m.resolve(nullable(super)))
}

// join returns the least nullable type above two references.
func (m *Module) join(t, other wasm.ValType) wasm.ValType {
	if t == untypedNull || m.isBelow(t, other) {
		return nullable(other)
	}
	if m.resolve(t).Top() != m.resolve(other).Top() {
		refuse("a value is %v on one path and %v on another", t, other)
	}
	for !m.isBelow(other, t) {
		switch heap := t.Heap(); {
		case heap == wasm.HeapEq:
			t = wasm.AnyRef
		case heap.IsAbstract():
			t = wasm.Ref(wasm.HeapEq, true)
		case len(m.Types[heap].Supers) > 0:
			t = refTo(m.Types[heap].Supers[0])
		default:
			t = wasm.Ref(m.Canon[heap].Heap(), true)
		}
	}
	return t
}
