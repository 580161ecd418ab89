package wat

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// field parses a field that the first walk has declared, other than a type.
func (p *parser) field() {
	at := p.Start
	switch {
	case p.AcceptList("import"):
		module, name := p.Name(), p.Name()
		kind := p.peekExternKind(anExtern)
		p.enterList()
		p.binding()
		p.importType(wasm.Import{Module: module, Name: name, Kind: kind}, p.define(space(kind)), at)
		p.CloseList()
	case p.AcceptList("export"):
		name, kind := p.Name(), p.peekExternKind(anExtern)
		p.enterList()
		p.addExport(wasm.Export{Name: name, Kind: kind, Index: p.index(space(kind))}, at)
		p.CloseList()
	case p.AcceptList("start"):
		if p.module.HasStart {
			p.FailAt(at, "multiple start sections, expected at most one")
		}
		p.module.Start, p.module.HasStart = p.index(funcSpace), true
		p.trace.field(wasm.SectionStart, at)
	case p.AcceptList("elem"):
		p.elem(at)
	case p.AcceptList("data"):
		p.data(at)
	default:
		p.extern(p.peekExternKind(aField))
	}
	p.CloseList()
}

func (p *parser) addExport(export wasm.Export, at int) {
	p.module.Exports = append(p.module.Exports, export)
	p.trace.field(wasm.SectionExport, at)
}

// importType consumes the type of an import and adds that to the module.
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
	p.trace.field(wasm.SectionImport, at)
}

// extern parses a field that may have inline exports and an inline import.
func (p *parser) extern(kind wasm.ExternKind) {
	at := p.enterList()
	p.binding()
	index := p.define(space(kind))
	for start := p.Start; p.AcceptList("export"); start = p.Start {
		p.addExport(wasm.Export{Name: p.Name(), Kind: kind, Index: index}, start)
		p.CloseList()
	}
	if p.AcceptList("import") {
		imp := wasm.Import{Module: p.Name(), Name: p.Name(), Kind: kind}
		p.CloseList()
		p.importType(imp, index, at)
		return
	}
	switch m := p.module; kind {
	case wasm.ExternFunc:
		m.Funcs = append(m.Funcs, p.function(index))
		p.trace.field(wasm.SectionFunc, at)
	case wasm.ExternTable:
		m.Tables = append(m.Tables, p.table(index))
		p.trace.field(wasm.SectionTable, at)
	case wasm.ExternMemory:
		m.Memories = append(m.Memories, p.memory(index))
		p.trace.field(wasm.SectionMemory, at)
	case wasm.ExternGlobal:
		m.Globals = append(m.Globals, wasm.Global{Type: p.globalType(), Init: p.expr()})
		p.trace.field(wasm.SectionGlobal, at)
	case wasm.ExternTag:
		m.Tags = append(m.Tags, p.typeUse(new(scope)))
		p.trace.field(wasm.SectionTag, at)
	}
}

func (p *parser) function(index uint32) wasm.Func {
	locals, labels := &p.scopes[localSpace], &p.scopes[labelSpace]
	*labels = scope{}
	f := wasm.Func{Type: p.typeUse(locals)}
	p.declarations("local", locals, localSpace, func() {
		if t, last := p.valType(), len(f.Locals)-1; last >= 0 && f.Locals[last].Type == t {
			f.Locals[last].Count++
		} else {
			f.Locals = append(f.Locals, wasm.Locals{Count: 1, Type: t})
		}
	})
	p.inFunction = true
	f.Body = p.expr()
	p.inFunction = false
	locals.keepNames(&p.names.Locals, index)
	labels.keepNames(&p.names.Labels, index)
	p.keepHints(index, &f)
	*locals, *labels = scope{}, scope{}
	return f
}

func (p *parser) table(index uint32) wasm.Table {
	is64 := p.is64()
	if !p.isRefType() {
		table := wasm.Table{Type: p.tableType(is64)}
		if p.Kind != lex.Close {
			table.Init = p.expr()
		}
		return table
	}
	t, at := p.refType(), p.Start
	elem := wasm.Elem{Table: index, Offset: zeroOffset(is64), Type: t}
	p.OpenList("elem")
	switch {
	case !p.isIndex():
		p.elemExprs(&elem)
	case t == wasm.FuncRef:
		p.elemFuncs(&elem)
	default:
		for p.isIndex() {
			elem.Exprs = append(elem.Exprs, constant(&wasm.Instr{Op: wasm.OpRefFunc, X: p.index(funcSpace)}))
		}
	}
	p.CloseList()
	p.addElem(elem, at)
	size := uint64(len(elem.Funcs) + len(elem.Exprs))
	return wasm.Table{Type: wasm.TableType{Limits: exactly(size, is64), Elem: t}}
}

func (p *parser) memory(index uint32) wasm.MemoryType {
	is64 := p.is64()
	if p.Kind != lex.Open {
		return p.memoryType(is64)
	}
	var t wasm.MemoryType
	p.pageSize(&t)
	at := p.Start
	p.OpenList("data")
	data := wasm.Data{Memory: index, Offset: zeroOffset(is64), Bytes: p.Strings()}
	p.CloseList()
	p.addData(data, at)
	pageSize := uint64(1) << t.PageShift()
	t.Limits = exactly((uint64(len(data.Bytes))+pageSize-1)/pageSize, is64)
	return t
}

func exactly(size uint64, is64 bool) wasm.Limits {
	return wasm.Limits{Min: size, Max: size, HasMax: true, Is64: is64}
}

func zeroOffset(is64 bool) wasm.Expr {
	if is64 {
		return constant(&wasm.Instr{Op: wasm.OpI64Const})
	}
	return constant(&wasm.Instr{Op: wasm.OpI32Const})
}

// placement consumes what makes a segment active, if it is there: a table or
// memory, whose bare index older texts give, and an offset.
func (p *parser) placement(s space) (mode wasm.SegmentMode, index uint32, offset wasm.Expr) {
	switch {
	case p.AcceptList(s.String()):
		index = p.index(s)
		p.CloseList()
	case p.isIndex():
		index = p.index(s)
	case p.Kind != lex.Open || p.isRefType():
		return wasm.Passive, 0, wasm.Expr{}
	}
	return wasm.Active, index, p.exprList("offset")
}

// exprList consumes (keyword instr...) or one folded instruction.
func (p *parser) exprList(keyword string) wasm.Expr {
	if !p.AcceptList(keyword) {
		return p.foldedExpr()
	}
	expr := p.expr()
	p.CloseList()
	return expr
}

func (p *parser) elem(at int) {
	p.binding()
	elem := wasm.Elem{Mode: wasm.Declarative}
	if !p.Accept("declare") {
		elem.Mode, elem.Table, elem.Offset = p.placement(tableSpace)
	}
	switch {
	case p.isRefType():
		elem.Type = p.refType()
		p.elemExprs(&elem)
	case p.Accept("func"), elem.Mode == wasm.Active:
		p.elemFuncs(&elem)
	default:
		p.Unexpected("func or a reference type")
	}
	p.addElem(elem, at)
}

func (p *parser) elemFuncs(elem *wasm.Elem) {
	elem.Type = wasm.FuncListType
	for p.isIndex() {
		elem.Funcs = append(elem.Funcs, p.index(funcSpace))
	}
}

func (p *parser) elemExprs(elem *wasm.Elem) {
	for p.Kind == lex.Open {
		elem.Exprs = append(elem.Exprs, p.exprList("item"))
	}
}

func (p *parser) addElem(elem wasm.Elem, at int) {
	p.module.Elems = append(p.module.Elems, elem)
	p.trace.field(wasm.SectionElem, at)
}

func (p *parser) data(at int) {
	p.binding()
	var data wasm.Data
	data.Mode, data.Memory, data.Offset = p.placement(memorySpace)
	data.Bytes = p.Strings()
	p.addData(data, at)
}

func (p *parser) addData(data wasm.Data, at int) {
	p.module.Datas = append(p.module.Datas, data)
	p.trace.field(wasm.SectionData, at)
}
