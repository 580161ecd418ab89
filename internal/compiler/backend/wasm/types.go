package wasm

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The IR tells references apart only as far as machines do, so their wasm types are inferred here.
// Most follow from a declaration in the module. A phi or a select gets the least upper bound of
// its operands, which is a subtype of whatever type the source gave it, and so suits every user.
// Types only ever widen, so iterating reaches a fixed point.
//
// Locals are nullable, so that none has to be initialized. An operand that must not be null gets
// a ref.as_non_null, which cannot fail; see argsOf.

// untypedNull is the type of a reference that can only be null. The IR does not say whether it is
// a null function, a null extern or another, so each user writes the null that it expects.
const untypedNull wasm.ValType = 0

func nullable(t wasm.ValType) wasm.ValType {
	if !t.IsRef() {
		return t
	}
	return wasm.Ref(t.Heap(), true)
}

// refTo returns the nullable reference to the type with an index.
func refTo[T uint32 | uint64](index T) wasm.ValType { return wasm.Ref(wasm.HeapType(index), true) }

func isReference(t ssa.Type) bool { return t == ssa.Ref || t == ssa.FuncRef }

// inferTypes fills in b.values, with the wasm type of each.
func (b *Backend) inferTypes() {
	b.initValues()
	if len(b.references) == 0 {
		return
	}
	for changed := true; changed; {
		changed = false
		for _, v := range b.references {
			t := b.referenceType(v)
			if t != untypedNull && b.module.Features&TypedReferences == 0 {
				t = wasm.Ref(b.module.resolve(t).Top(), true)
			}
			if t != b.values[v].typ {
				b.values[v].typ = t
				changed = true
			}
		}
	}
	b.dropKnownReferences()
}

// initValues gives the numbers and vectors their types, and lists the references. Those start as
// untypedNull.
func (b *Backend) initValues() {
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
}

// dropKnownReferences replaces the references that can only be null with a constant, and removes
// each RefRefine whose operand has its type already.
func (b *Backend) dropKnownReferences() {
	f := b.f
	for _, v := range b.references {
		inst := *f.Inst(v)
		switch t := b.values[v].typ; {
		case t == untypedNull && inst.Op == ssa.RefAsNonNull: // It stays, since it traps.
		case t == untypedNull:
			f.Replace(v, b.number(inst.Type, 0))
		case inst.Op == ssa.RefRefine:
			if from := b.values[inst.Args[0]].typ; from == untypedNull || b.module.isSubtype(from, t) {
				f.Replace(v, inst.Args[0])
			}
		}
	}
	f.DropAliases()
}

// referenceType returns the type of the reference v, given what is known so far of its operands.
func (b *Backend) referenceType(v ssa.Value) wasm.ValType {
	m := b.module
	inst := b.f.Inst(v)
	switch inst.Op {
	case ssa.Phi, ssa.Select:
		t := b.values[v].typ
		for _, arg := range b.f.Args(v) {
			if other := b.values[arg].typ; other.IsRef() {
				t = m.leastUpperBound(t, other)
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
		if inst.Imm == 0 { // It names no type.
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
	// What remains allocates a struct or an array of the type that it names.
	if !inst.Op.Has(ssa.Safepoint) {
		refuse("%v cannot give a reference in WebAssembly", inst.Op)
	}
	return wasm.Ref(wasm.HeapType(inst.Index()), false)
}

// expectedType returns a type that v accepts for its operand i, which is a reference.
func (b *Backend) expectedType(v ssa.Value, i int) wasm.ValType {
	m := b.module
	inst := b.f.Inst(v)
	switch op := inst.Op; {
	case op.Has(ssa.IsCall):
		if params := m.callee(inst).Params; i < len(params) {
			return params[i]
		}
		return refTo(inst.Index()) // the callee of a call_ref
	case op == ssa.StructNew:
		return m.Types[inst.Index()].Fields[i].Type
	case op == ssa.StructSet && i == 1:
		return m.Types[inst.Index()].Fields[inst.Imm].Type
	case op == ssa.ArrayNew, op == ssa.ArrayNewFixed, op == ssa.ArraySet && i == 2, op == ssa.ArrayFill && i == 2:
		return m.Types[inst.Index()].Fields[0].Type
	case op == ssa.ArrayCopy && i == 2:
		return refTo(inst.Imm) // the source array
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

// callee returns the type of the function that a call calls.
func (m *Module) callee(call *ssa.Inst) *wasm.FuncType {
	if call.Op == ssa.Call || call.Op == ssa.ReturnCall {
		return m.Signature(call.Index())
	}
	return &m.Types[call.Index()].Func
}

// payload returns the types of the values that a tag's exceptions carry.
func (m *Module) payload(tag uint32) []wasm.ValType { return m.Types[m.TagTypes[tag]].Func.Params }
