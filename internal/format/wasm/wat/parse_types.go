package wat

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

func (p *parser) heapType() wasm.HeapType {
	if p.isIndex() {
		return wasm.HeapType(p.index(typeSpace))
	}
	h, found := heapTypes[string(p.Text())]
	if !found {
		p.Unexpected("a heap type")
	}
	p.Next()
	return h
}

func (p *parser) isRefType() bool { return storageTypes[string(p.Text())].IsRef() || p.IsList("ref") }

func (p *parser) refType() wasm.ValType {
	if !p.isRefType() {
		p.Unexpected("a reference type")
	}
	return p.storageType()
}

func (p *parser) valType() wasm.ValType {
	if p.Is("i8") || p.Is("i16") {
		p.Unexpected("a value type")
	}
	return p.storageType()
}

func (p *parser) storageType() wasm.ValType {
	if p.AcceptList("ref") {
		nullable := p.Accept("null")
		t := wasm.Ref(p.heapType(), nullable)
		p.CloseList()
		return t
	}
	t, found := storageTypes[string(p.Text())]
	if !found {
		p.Unexpected("a value type")
	}
	p.Next()
	return t
}

// mutable consumes t or (mut t).
func (p *parser) mutable(t func() wasm.ValType) wasm.FieldType {
	if !p.AcceptList("mut") {
		return wasm.FieldType{Type: t()}
	}
	field := wasm.FieldType{Type: t(), Mutable: true}
	p.CloseList()
	return field
}

func (p *parser) globalType() wasm.GlobalType { return wasm.GlobalType(p.mutable(p.valType)) }

// is64 consumes an optional address type.
func (p *parser) is64() bool { return !p.Accept("i32") && p.Accept("i64") }

func (p *parser) limits(is64 bool) wasm.Limits {
	limits := wasm.Limits{Is64: is64, Min: p.Uint(64, "a minimum size")}
	if p.IsUint() {
		limits.Max, limits.HasMax = p.Uint(64, "a maximum size"), true
	}
	return limits
}

func (p *parser) tableType(is64 bool) wasm.TableType {
	return wasm.TableType{Limits: p.limits(is64), Elem: p.refType()}
}

func (p *parser) memoryType(is64 bool) wasm.MemoryType {
	t := wasm.MemoryType{Limits: p.limits(is64), Shared: p.Accept("shared")}
	p.pageSize(&t)
	return t
}

func (p *parser) pageSize(t *wasm.MemoryType) {
	if !p.AcceptList("pagesize") {
		return
	}
	at := p.Start
	size := p.Uint(64, "a page size")
	if bits.OnesCount64(size) != 1 {
		p.FailAt(at, "invalid custom page size %d, expected a power of two", size)
	}
	t.HasPageSize, t.PageSizeLog2 = true, uint32(bits.TrailingZeros64(size))
	p.CloseList()
}

// declarations consumes lists such as (param $x i32) and (param i32 i64),
// calling item for each type. They add to the scope in; if that is nil, they
// may have no identifiers.
func (p *parser) declarations(keyword string, in *scope, s space, item func()) {
	for p.AcceptList(keyword) {
		if in != nil && p.isBinding() {
			p.bind(in, s)
			item()
		} else {
			for p.Kind != lex.Close {
				if item(); in != nil {
					in.count++
				}
			}
		}
		p.CloseList()
	}
}

func (p *parser) valTypes(keyword string, in *scope) (types []wasm.ValType) {
	p.declarations(keyword, in, localSpace, func() { types = append(types, p.valType()) })
	return types
}

// signature consumes parameters, which add to locals, and results.
func (p *parser) signature(locals *scope) wasm.FuncType {
	t := wasm.FuncType{Params: p.valTypes("param", locals), Results: p.valTypes("result", nil)}
	if head := p.Head(); string(head) == "param" || string(head) == "type" {
		p.Unexpected("(type ...), (param ...) and (result ...) in that order")
	}
	return t
}

// recGroup consumes a (rec ...) or a lone (type ...).
func (p *parser) recGroup() {
	first := len(p.module.Types)
	if p.AcceptList("rec") {
		for p.IsList("type") {
			p.afford(fieldBytes)
			p.typeDefinition()
		}
		p.CloseList()
	} else {
		p.typeDefinition()
	}
	p.endRecGroup(first)
}

// endRecGroup makes a group of the types from first on. The earliest plain
// function type that is alone in its group serves for inline signatures.
func (p *parser) endRecGroup(first int) {
	group := p.module.Types[first:]
	p.module.RecGroups = append(p.module.RecGroups, uint32(len(group)))
	if len(group) == 1 && group[0].Kind == wasm.FuncKind && group[0].Final && len(group[0].Supers) == 0 {
		if _, found := p.findSignature(group[0].Func); !found {
			p.signatures[string(p.key)] = uint32(first)
		}
	}
}

// findSignature leaves the key of t in p.key.
func (p *parser) findSignature(t wasm.FuncType) (index uint32, found bool) {
	p.key = binary.AppendUvarint(p.key[:0], uint64(len(t.Params)))
	for _, types := range [...][]wasm.ValType{t.Params, t.Results} {
		for _, t := range types {
			p.key = binary.AppendVarint(p.key, int64(t))
		}
	}
	index, found = p.signatures[string(p.key)]
	return index, found
}

func (p *parser) typeDefinition() {
	p.trace.field(wasm.SectionType, p.Start)
	p.OpenList("type")
	p.binding()
	t := wasm.DefType{Final: true}
	if p.AcceptList("sub") {
		t.Final = p.Accept("final")
		for p.isIndex() {
			t.Supers = append(t.Supers, p.index(typeSpace))
		}
		p.compositeType(&t)
		p.CloseList()
	} else {
		p.compositeType(&t)
	}
	p.CloseList()
	p.module.Types = append(p.module.Types, t)
}

func (p *parser) compositeType(t *wasm.DefType) {
	field := func() { t.Fields = append(t.Fields, p.mutable(p.storageType)) }
	switch {
	case p.AcceptList("func"):
		t.Func = p.signature(new(scope))
	case p.AcceptList("array"):
		t.Kind = wasm.ArrayKind
		field()
	case p.AcceptList("struct"):
		t.Kind = wasm.StructKind
		fields, index := new(scope), uint32(len(p.module.Types))
		p.declarations("field", fields, fieldSpace, field)
		p.fieldScopes[index] = fields
		fields.keepNames(&p.names.Fields, index)
	default:
		p.Unexpected("(func ...), (struct ...) or (array ...)")
	}
	p.CloseList()
}

// typeUse consumes a reference to a function type, an inline signature or
// both, and returns the type's index. The parameters add to locals.
func (p *parser) typeUse(locals *scope) uint32 {
	at := p.Start
	if !p.AcceptList("type") {
		return p.implicitType(p.signature(locals), at)
	}
	index := p.index(typeSpace)
	p.CloseList()
	inline := p.signature(locals)
	hasInline := len(inline.Params)+len(inline.Results) > 0
	if uint64(index) >= uint64(len(p.module.Types)) {
		if p.typesComplete && hasInline {
			p.FailAt(at, "unknown type %d", index)
		}
		p.typesNeeded = !p.typesComplete
		return index
	}
	switch t := &p.module.Types[index]; {
	case !hasInline && locals != nil:
		locals.count = uint32(len(t.Func.Params))
	case !hasInline:
	case t.Kind != wasm.FuncKind:
		p.FailAt(at, "inline function type given for type %d, which is no function type", index)
	case !slices.Equal(inline.Params, t.Func.Params) || !slices.Equal(inline.Results, t.Func.Results):
		p.FailAt(at, "inline function type does not match type %d, expected %s", index, t.Func)
	}
	return index
}

// implicitType returns the index of a signature, defining a type if need be.
func (p *parser) implicitType(t wasm.FuncType, at int) uint32 {
	if index, found := p.findSignature(t); found {
		return index
	}
	index := len(p.module.Types)
	p.module.Types = append(p.module.Types, wasm.DefType{Final: true, Func: t})
	p.trace.field(wasm.SectionType, at)
	p.endRecGroup(index)
	return uint32(index)
}

// adoptTypes takes over the implicit types that a first attempt found.
func (p *parser) adoptTypes(first *parser) {
	p.module.Types, p.module.RecGroups = first.module.Types, first.module.RecGroups
	p.signatures, p.typesComplete = first.signatures, true
	if p.trace != nil {
		p.trace.fields[wasm.SectionType] = first.trace.fields[wasm.SectionType]
	}
}

func (p *parser) blockType() wasm.BlockType {
	if p.Kind != lex.Open {
		return wasm.BlockType{}
	}
	if p.IsList("type") {
		return wasm.BlockType{Index: p.typeUse(nil), HasIndex: true}
	}
	at := p.Start
	switch t := p.signature(nil); {
	case len(t.Params) > 0 || len(t.Results) > 1:
		return wasm.BlockType{Index: p.implicitType(t, at), HasIndex: true}
	case len(t.Results) == 1:
		return wasm.BlockType{Result: t.Results[0]}
	}
	return wasm.BlockType{}
}
