package wat

import "github.com/tamarack/tamarack/internal/format/wasm"

func (p *printer) heapType(h wasm.HeapType) {
	if h.IsAbstract() {
		p.word(h.String())
	} else {
		p.index(typeSpace, uint32(h))
	}
}

func (p *printer) valType(t wasm.ValType) {
	if !t.IsRef() || t.Heap().IsAbstract() {
		p.word(t.String())
		return
	}
	p.open("ref")
	if t.Nullable() {
		p.word("null")
	}
	p.heapType(t.Heap())
	p.close()
}

func (p *printer) fieldType(t wasm.FieldType) {
	if !t.Mutable {
		p.valType(t.Type)
		return
	}
	p.open("mut")
	p.valType(t.Type)
	p.close()
}

func (p *printer) tableType(t wasm.TableType) {
	p.word(t.Limits.String())
	p.valType(t.Elem)
}

// valTypes writes parameters or results. One that has an identifier stands
// alone, and runs of others share a list.
func (p *printer) valTypes(keyword string, types []wasm.ValType, ids identifiers) {
	isOpen := false
	for i, t := range types {
		id, named := ids[uint32(i)]
		if !isOpen {
			p.open(keyword)
		}
		if named {
			p.bind(id)
		}
		p.valType(t)
		_, nextNamed := ids[uint32(i+1)]
		isLast := i+1 == len(types)
		isOpen = !named && !nextNamed && !isLast
		if !isOpen {
			p.close()
		}
	}
}

func (p *printer) signature(t wasm.FuncType, params identifiers) {
	p.valTypes("param", t.Params, params)
	p.valTypes("result", t.Results, nil)
}

// funcType returns the function type with an index, which is empty if there is none.
func (p *printer) funcType(index uint32) wasm.FuncType {
	if uint64(index) < uint64(len(p.module.Types)) {
		return p.module.Types[index].Func
	}
	return wasm.FuncType{}
}

func (p *printer) typeUse(index uint32, params identifiers) {
	p.reference(typeSpace, index)
	p.signature(p.funcType(index), params)
}

func (p *printer) types() {
	for _, group := range p.module.Groups() {
		if len(group) != 1 {
			p.line("(rec")
			p.depth++
		}
		for i := range group {
			p.typeDefinition(&group[i])
		}
		if len(group) != 1 {
			p.closeBlock()
		}
	}
}

func (p *printer) typeDefinition(t *wasm.DefType) {
	index := p.field(typeSpace)
	needsSub := !t.Final || len(t.Supers) > 0
	if needsSub {
		p.open("sub")
		if t.Final {
			p.word("final")
		}
		for _, super := range t.Supers {
			p.index(typeSpace, super)
		}
	}
	p.compositeType(t, p.fieldIDs[index])
	if needsSub {
		p.close()
	}
	p.close()
}

// compositeType writes a (func ...), a (struct ...) or an (array ...).
func (p *printer) compositeType(t *wasm.DefType, fieldIDs identifiers) {
	p.open(t.Kind.String())
	p.signature(t.Func, nil)
	for i, field := range t.Fields {
		if t.Kind == wasm.ArrayKind {
			p.fieldType(field)
			continue
		}
		p.open("field")
		if id, named := fieldIDs[uint32(i)]; named {
			p.bind(id)
		}
		p.fieldType(field)
		p.close()
	}
	p.close()
}
