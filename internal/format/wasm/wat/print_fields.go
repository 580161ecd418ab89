package wat

import (
	"math"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// itemsPerLine bounds a line of locals or of function indices.
const itemsPerLine = 16

// field starts the next definition in s and returns its index.
func (p *printer) field(s space) uint32 {
	p.line("(")
	p.text(s.String())
	return p.define(s)
}

func (p *printer) imports() {
	for _, imp := range p.module.Imports {
		p.line("(import")
		p.name(imp.Module)
		p.name(imp.Name)
		p.open(imp.Kind.String())
		index := p.define(space(imp.Kind))
		switch imp.Kind {
		case wasm.ExternFunc:
			p.typeUse(imp.Type, makeIdentifiers(p.names.Locals[index], math.MaxUint32))
		case wasm.ExternTag:
			p.typeUse(imp.Type, nil)
		case wasm.ExternTable:
			p.tableType(imp.Table)
		case wasm.ExternMemory:
			p.word(imp.Memory.String())
		case wasm.ExternGlobal:
			p.fieldType(wasm.FieldType(imp.Global))
		}
		p.text("))")
	}
}

// definitions writes the tables, memories, tags and globals.
func (p *printer) definitions() {
	m := p.module
	for _, table := range m.Tables {
		p.field(tableSpace)
		p.tableType(table.Type)
		if len(table.Init.Code) > 0 {
			p.constant("", table.Init)
		}
		p.close()
	}
	for _, memory := range m.Memories {
		p.field(memorySpace)
		p.word(memory.String())
		p.close()
	}
	for _, tag := range m.Tags {
		p.field(tagSpace)
		p.typeUse(tag, nil)
		p.close()
	}
	for _, global := range m.Globals {
		p.field(globalSpace)
		p.fieldType(wasm.FieldType(global.Type))
		p.constant("", global.Init)
		p.close()
	}
}

// exports writes the exports and the start function.
func (p *printer) exports() {
	for _, export := range p.module.Exports {
		p.line("(export")
		p.name(export.Name)
		p.reference(space(export.Kind), export.Index)
		p.close()
	}
	if p.module.HasStart {
		p.line("(start")
		p.index(funcSpace, p.module.Start)
		p.close()
	}
}

// reference writes a list such as (table 1).
func (p *printer) reference(s space, index uint32) {
	p.open(s.String())
	p.index(s, index)
	p.close()
}

// segmentPlacement writes what makes a segment active or declarative. The space s is that of its
// table or memory.
func (p *printer) segmentPlacement(mode wasm.SegmentMode, s space, index uint32, offset wasm.Expr) {
	switch mode {
	case wasm.Declarative:
		p.word("declare")
	case wasm.Active:
		if index != 0 {
			p.reference(s, index)
		}
		p.constant("offset", offset)
	}
}

func (p *printer) elems() {
	for _, elem := range p.module.Elems {
		p.field(elemSpace)
		p.segmentPlacement(elem.Mode, tableSpace, elem.Table, elem.Offset)
		asIndices := elem.Type == wasm.FuncListType && len(elem.Exprs) == 0
		if asIndices {
			p.word("func")
		} else {
			p.valType(elem.Type)
		}
		for i, function := range elem.Funcs {
			p.wrap(i)
			if asIndices {
				p.index(funcSpace, function)
			} else {
				p.constant("item", refFuncExpr(function))
			}
		}
		for i, expr := range elem.Exprs {
			p.wrap(i)
			p.constant("item", expr)
		}
		p.close()
	}
}

// wrap starts a deeper line before the word for item i, if the line is full.
func (p *printer) wrap(i int) {
	if i > 0 && i%itemsPerLine == 0 {
		p.line(" ")
	}
}

func (p *printer) datas() {
	for _, data := range p.module.Datas {
		p.field(dataSpace)
		p.segmentPlacement(data.Mode, memorySpace, data.Memory, data.Offset)
		p.bytes(data.Bytes)
		p.close()
	}
}
