package wasm

import (
	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/wasm"
	"github.com/tamarack/tamarack/internal/wasm/canon"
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

func isReference(t ir.Type) bool { return t == ir.Ref || t == ir.FuncRef }

func (b *Backend) inferTypes() {
	f := b.f
	b.values = container.Sized(b.values, len(f.Insts))
	for v := range f.Insts {
		inst := &f.Insts[v]
		b.values[v] = value{typ: numberTypes[inst.Type], operation: noOperation, constant: inst.Op == ir.Const}
	}
	b.references = b.references[:0]
	for _, block := range f.Blocks {
		for _, v := range block.Insts {
			if t := f.TypeOf(v); isReference(t) {
				b.references = append(b.references, v)
			} else if t != ir.Void && numberTypes[t] == 0 {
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
		case t == untypedNull && inst.Op == ir.RefAsNonNull: // selected as a trap
		case t == untypedNull:
			f.Replace(v, b.number(inst.Type, 0))
		case inst.Op == ir.RefRefine:
			if from := b.values[inst.Args[0]].typ; from == untypedNull || b.module.isBelow(from, t) {
				f.Replace(v, inst.Args[0])
			}
		}
	}
	f.DropAliases()
}

func (b *Backend) referenceType(v ir.Value) wasm.ValType {
	m, inst := b.module, b.f.Inst(v)
	switch inst.Op {
	case ir.Phi, ir.Select:
		t := b.values[v].typ
		for _, arg := range b.f.Args(v) {
			if other := b.values[arg].typ; other.IsRef() {
				t = m.join(t, other)
			}
		}
		return t
	case ir.Param:
		return b.signature.Params[inst.Imm]
	case ir.Result:
		return m.callee(b.f.Inst(inst.Args[0])).Results[inst.Imm]
	case ir.GlobalGet:
		return m.GlobalTypes[inst.Index()].Type
	case ir.TableGet:
		return m.TableTypes[inst.Index()].Elem
	case ir.RefNull, ir.RefCast, ir.RefRefine, ir.RefAsNonNull:
		if inst.Imm == 0 {
			return nullable(b.values[inst.Args[0]].typ)
		}
		return wasm.ValType(inst.Imm)
	case ir.RefFunc:
		return wasm.Ref(wasm.HeapType(m.FuncTypes[inst.Index()]), false)
	case ir.RefI31:
		return wasm.Ref(wasm.HeapI31, false)
	case ir.AnyConvertExtern:
		return wasm.AnyRef
	case ir.ExternConvertAny:
		return wasm.ExternRef
	case ir.StructGet:
		return m.Types[inst.Index()].Fields[inst.Imm].Type
	case ir.ArrayGet:
		return m.Types[inst.Index()].Fields[0].Type
	case ir.Caught, ir.ExnNew:
		return wasm.ExnRef
	case ir.ExnGet:
		return m.payload(inst.Index())[inst.Imm]
	}
	if !inst.Op.Has(ir.Safepoint) {
		refuse("%v cannot give a reference in WebAssembly", inst.Op)
	}
	return wasm.Ref(wasm.HeapType(inst.Index()), false)
}

// expectedType returns a type that suits operand i of v, a reference.
func (b *Backend) expectedType(v ir.Value, i int) wasm.ValType {
	m, inst := b.module, b.f.Inst(v)
	switch op := inst.Op; {
	case op.Has(ir.IsCall):
		if params := m.callee(inst).Params; i < len(params) {
			return params[i]
		}
		return refTo(inst.Index())
	case op == ir.StructNew:
		return m.Types[inst.Index()].Fields[i].Type
	case op == ir.StructSet && i == 1:
		return m.Types[inst.Index()].Fields[inst.Imm].Type
	case op == ir.ArrayNew, op == ir.ArrayNewFixed, i == 2 && (op == ir.ArraySet || op == ir.ArrayFill):
		return m.Types[inst.Index()].Fields[0].Type
	case op == ir.ArrayCopy && i == 2:
		return refTo(inst.Imm)
	case op == ir.ArrayLen:
		return wasm.Ref(wasm.HeapArray, true)
	case op.Class() == ir.ClassStruct, op.Class() == ir.ClassArray:
		return refTo(inst.Index())
	}
	switch inst.Op {
	case ir.Return:
		return b.signature.Results[i]
	case ir.Select:
		return b.values[v].typ
	case ir.GlobalSet:
		return m.GlobalTypes[inst.Index()].Type
	case ir.TableSet, ir.TableGrow, ir.TableFill:
		return m.TableTypes[inst.Index()].Elem
	case ir.RefTest, ir.RefCast, ir.RefRefine:
		return nullable(wasm.ValType(inst.Imm))
	case ir.RefEq, ir.Eq, ir.Ne:
		return wasm.Ref(wasm.HeapEq, true)
	case ir.I31GetS, ir.I31GetU:
		return wasm.Ref(wasm.HeapI31, true)
	case ir.ExternConvertAny:
		return wasm.AnyRef
	case ir.ExnNew:
		return m.payload(inst.Index())[i]
	case ir.ExnIs, ir.ExnGet, ir.Throw:
		return wasm.ExnRef
	}
	return wasm.ExternRef
}

func (m *Module) callee(call *ir.Inst) *wasm.FuncType {
	if call.Op == ir.Call || call.Op == ir.ReturnCall {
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
