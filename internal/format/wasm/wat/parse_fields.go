package wat

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// field is the third pass over one field that is not a type. The first pass has bound the field's
// identifier, so this one skips it.
func (p *parser) field() {
	at := p.Start
	switch {
	case p.AcceptList("import"):
		p.importField(at)
	case p.AcceptList("export"):
		p.exportField(at)
	case p.AcceptList("start"):
		p.startField(at)
	case p.AcceptList("elem"):
		p.elem(at)
	case p.AcceptList("data"):
		p.data(at)
	default:
		p.extern(p.peekExternKind(aField))
	}
	p.CloseList()
}

func (p *parser) importField(at int) {
	imp := p.importNames()
	imp.Kind = p.peekExternKind(anExtern)
	p.enterList()
	p.binding()
	index := p.define(space(imp.Kind))
	p.importType(imp, index, at)
	p.CloseList()
}

// importNames consumes the two names of an import.
func (p *parser) importNames() wasm.Import {
	module := p.Name()
	name := p.Name()
	return wasm.Import{Module: module, Name: name}
}

func (p *parser) exportField(at int) {
	name := p.Name()
	kind := p.peekExternKind(anExtern)
	p.enterList()
	index := p.index(space(kind))
	p.addExport(wasm.Export{Name: name, Kind: kind, Index: index}, at)
	p.CloseList()
}

func (p *parser) startField(at int) {
	if p.module.HasStart {
		p.FailAt(at, "multiple start sections, expected at most one")
	}
	p.module.Start = p.index(funcSpace)
	p.module.HasStart = true
	p.sourceMap.addField(wasm.SectionStart, at)
}

func (p *parser) addExport(export wasm.Export, at int) {
	p.module.Exports = append(p.module.Exports, export)
	p.sourceMap.addField(wasm.SectionExport, at)
}

// importType consumes the type of an import, and adds the import to the module.
func (p *parser) importType(imp wasm.Import, index uint32, at int) {
	switch imp.Kind {
	case wasm.ExternFunc:
		var params scope
		imp.Type = p.typeUse(&params)
		params.keepNames(&p.names.Locals, index)
	case wasm.ExternTag:
		imp.Type = p.typeUse(new(scope))
	case wasm.ExternTable:
		imp.Table = p.tableType(p.is64())
	case wasm.ExternMemory:
		imp.Memory = p.memoryType(p.is64())
	case wasm.ExternGlobal:
		imp.Global = p.globalType()
	}
	p.module.Imports = append(p.module.Imports, imp)
	p.sourceMap.addField(wasm.SectionImport, at)
}

// extern consumes a function, table, memory, global or tag, up to its closing parenthesis. It may
// have inline exports, and is either an inline import or a definition.
func (p *parser) extern(kind wasm.ExternKind) {
	at := p.enterList()
	p.binding()
	index := p.define(space(kind))
	p.inlineExports(kind, index)
	if p.AcceptList("import") {
		imp := p.importNames()
		imp.Kind = kind
		p.CloseList()
		p.importType(imp, index, at)
	} else {
		p.definition(kind, index, at)
	}
}

func (p *parser) inlineExports(kind wasm.ExternKind, index uint32) {
	for p.IsList("export") {
		at := p.enterList()
		name := p.Name()
		p.addExport(wasm.Export{Name: name, Kind: kind, Index: index}, at)
		p.CloseList()
	}
}

// definition consumes the rest of an extern that is not imported, and adds it to the module.
func (p *parser) definition(kind wasm.ExternKind, index uint32, at int) {
	m := p.module
	switch kind {
	case wasm.ExternFunc:
		m.Funcs = append(m.Funcs, p.function(index))
		p.sourceMap.addField(wasm.SectionFunc, at)
	case wasm.ExternTable:
		m.Tables = append(m.Tables, p.table(index))
		p.sourceMap.addField(wasm.SectionTable, at)
	case wasm.ExternMemory:
		m.Memories = append(m.Memories, p.memory(index))
		p.sourceMap.addField(wasm.SectionMemory, at)
	case wasm.ExternGlobal:
		global := wasm.Global{Type: p.globalType()}
		global.Init = p.expr()
		m.Globals = append(m.Globals, global)
		p.sourceMap.addField(wasm.SectionGlobal, at)
	case wasm.ExternTag:
		m.Tags = append(m.Tags, p.typeUse(new(scope)))
		p.sourceMap.addField(wasm.SectionTag, at)
	}
}

func (p *parser) function(index uint32) wasm.Func {
	locals, labels := &p.scopes[localSpace], &p.scopes[labelSpace]
	*labels = scope{} // a block in a constant expression may have counted a label
	f := wasm.Func{Type: p.typeUse(locals)}
	p.declarations("local", locals, localSpace, func() { f.Locals = appendLocal(f.Locals, p.valType()) })

	p.inFunction = true
	f.Body = p.expr()
	p.inFunction = false

	locals.keepNames(&p.names.Locals, index)
	labels.keepNames(&p.names.Labels, index)
	p.keepHints(index, &f)
	*locals, *labels = scope{}, scope{}
	return f
}

// appendLocal adds one local of type t, to the last run if that has the same type.
func appendLocal(runs []wasm.Locals, t wasm.ValType) []wasm.Locals {
	last := len(runs) - 1
	if last >= 0 && runs[last].Type == t {
		runs[last].Count++
		return runs
	}
	return append(runs, wasm.Locals{Count: 1, Type: t})
}

func (p *parser) table(index uint32) wasm.Table {
	is64 := p.is64()
	if p.isRefType() {
		return p.tableWithElems(index, is64)
	}
	table := wasm.Table{Type: p.tableType(is64)}
	if p.Kind != lex.Close {
		table.Init = p.expr()
	}
	return table
}

func (p *parser) memory(index uint32) wasm.MemoryType {
	is64 := p.is64()
	if p.Kind == lex.Open {
		return p.memoryWithData(index, is64)
	}
	return p.memoryType(is64)
}
