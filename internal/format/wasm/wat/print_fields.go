package wat

import (
	"errors"
	"fmt"
	"math"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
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
		switch index := p.define(space(imp.Kind)); imp.Kind {
		case wasm.ExternFunc:
			p.typeUse(imp.Type, identify(p.names.Locals[index], math.MaxUint32))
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

func (p *printer) placement(mode wasm.SegmentMode, s space, index uint32, offset wasm.Expr) {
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
		p.placement(elem.Mode, tableSpace, elem.Table, elem.Offset)
		bare := elem.Type == wasm.FuncListType && len(elem.Exprs) == 0
		if bare {
			p.word("func")
		} else {
			p.valType(elem.Type)
		}
		for i, function := range elem.Funcs {
			if p.wrap(i); bare {
				p.index(funcSpace, function)
			} else {
				p.constant("item", constant(&wasm.Instr{Op: wasm.OpRefFunc, X: function}))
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
		p.placement(data.Mode, memorySpace, data.Memory, data.Offset)
		p.bytes(data.Bytes)
		p.close()
	}
}

func (p *printer) functions() {
	for i := 0; i < len(p.module.Funcs) && p.err == nil; i++ {
		p.function(&p.module.Funcs[i])
	}
	p.ids[localSpace], p.ids[labelSpace] = nil, nil
}

// maxLocals keeps a few bytes of declarations from becoming gigabytes of text.
const maxLocals = 1 << 20

func (p *printer) function(f *wasm.Func) {
	index := p.field(funcSpace)
	params, locals := uint64(len(p.funcType(f.Type).Params)), f.NumLocals()
	p.ids[localSpace] = identify(p.names.Locals[index], params+locals)
	p.ids[labelSpace], p.defined[labelSpace] = identify(p.names.Labels[index], math.MaxUint32), 0
	p.typeUse(f.Type, p.ids[localSpace])
	if locals == 0 && string(f.Body.Code) == justEnd {
		p.close()
		return
	}
	p.depth++
	var err error
	if locals > maxLocals {
		err = &binary.Error{Offset: f.Offset, Message: fmt.Sprintf("too many locals to print: %d, expected at most %d", locals, maxLocals)}
	} else {
		p.locals(f.Locals, uint32(params))
		err = p.instructions(f.Body, true)
	}
	if malformed, ok := errors.AsType[*binary.Error](err); ok {
		malformed.InFunc, malformed.Func, malformed.Name = true, index, p.names.Funcs[index]
		p.fail(err)
	}
	p.closeBlock()
}

// locals writes a line for each local that has an identifier, and for each few others.
func (p *printer) locals(runs []wasm.Locals, index uint32) {
	room := -1 // for types on the open line
	for _, run := range runs {
		for range run.Count {
			id, named := p.ids[localSpace][index]
			if named || room <= 0 {
				if room >= 0 {
					p.close()
				}
				p.line("(local")
				room = itemsPerLine
			}
			if named {
				p.bind(id)
				room = 1
			}
			p.valType(run.Type)
			index, room = index+1, room-1
		}
	}
	if room >= 0 {
		p.close()
	}
}
