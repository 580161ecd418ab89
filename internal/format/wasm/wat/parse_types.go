package wat

import (
	"math/bits"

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

// mutable consumes a type, which may be wrapped in (mut ...). parseType consumes the type itself.
func (p *parser) mutable(parseType func() wasm.ValType) wasm.FieldType {
	if !p.AcceptList("mut") {
		return wasm.FieldType{Type: parseType()}
	}
	t := parseType()
	p.CloseList()
	return wasm.FieldType{Type: t, Mutable: true}
}

func (p *parser) globalType() wasm.GlobalType { return wasm.GlobalType(p.mutable(p.valType)) }

// is64 consumes an optional address type, and reports whether it is i64.
func (p *parser) is64() bool {
	if p.Accept("i32") {
		return false
	}
	return p.Accept("i64")
}

func (p *parser) limits(is64 bool) wasm.Limits {
	limits := wasm.Limits{Is64: is64, Min: p.Uint(64, "a minimum size")}
	if p.IsUint() {
		limits.Max = p.Uint(64, "a maximum size")
		limits.HasMax = true
	}
	return limits
}

func (p *parser) tableType(is64 bool) wasm.TableType {
	limits := p.limits(is64)
	elem := p.refType()
	return wasm.TableType{Limits: limits, Elem: elem}
}

func (p *parser) memoryType(is64 bool) wasm.MemoryType {
	t := wasm.MemoryType{Limits: p.limits(is64)}
	t.Shared = p.Accept("shared")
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
	t.HasPageSize = true
	t.PageSizeLog2 = uint32(bits.TrailingZeros64(size))
	p.CloseList()
}

// declarations consumes lists such as (param $x i32) and (param i32 i64), and calls item to consume
// each type. Each adds an entry to sc. If sc is nil, identifiers are not allowed.
func (p *parser) declarations(keyword string, sc *scope, s space, item func()) {
	for p.AcceptList(keyword) {
		if sc != nil && p.isBinding() {
			p.bind(sc, s)
			item()
			p.CloseList()
			continue
		}
		for p.Kind != lex.Close {
			item()
			if sc != nil {
				sc.count++
			}
		}
		p.CloseList()
	}
}

func (p *parser) valTypes(keyword string, sc *scope) (types []wasm.ValType) {
	p.declarations(keyword, sc, localSpace, func() { types = append(types, p.valType()) })
	return types
}

// recGroup consumes a (rec ...) or a lone (type ...).
func (p *parser) recGroup() {
	first := len(p.module.Types)
	if p.AcceptList("rec") {
		for p.IsList("type") {
			p.spendMemory(fieldBytes)
			p.typeDefinition()
		}
		p.CloseList()
	} else {
		p.typeDefinition()
	}
	p.endRecGroup(first)
}

// endRecGroup makes a recursion group of the types from first on. An inline signature stands for
// the earliest plain function type that equals it and is alone in its group.
func (p *parser) endRecGroup(first int) {
	group := p.module.Types[first:]
	p.module.RecGroups = append(p.module.RecGroups, uint32(len(group)))
	if len(group) != 1 || !isPlainFunc(&group[0]) {
		return
	}
	_, found := p.findSignature(group[0].Func)
	if !found {
		p.signatures[string(p.signatureKey)] = uint32(first)
	}
}

// isPlainFunc reports whether t is a function type that takes no part in subtyping.
func isPlainFunc(t *wasm.DefType) bool {
	return t.Kind == wasm.FuncKind && t.Final && len(t.Supers) == 0
}

func (p *parser) typeDefinition() {
	p.sourceMap.addField(wasm.SectionType, p.Start)
	p.OpenList("type")
	p.binding() // bound by the first pass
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
		fields := new(scope)
		index := uint32(len(p.module.Types))
		p.declarations("field", fields, fieldSpace, field)
		p.fieldScopes[index] = fields
		fields.keepNames(&p.names.Fields, index)
	default:
		p.Unexpected("(func ...), (struct ...) or (array ...)")
	}
	p.CloseList()
}
