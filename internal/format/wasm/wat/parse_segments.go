package wat

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

func (p *parser) elem(at int) {
	p.binding()
	elem := wasm.Elem{Mode: wasm.Declarative}
	if !p.Accept("declare") {
		elem.Mode, elem.Table, elem.Offset = p.segmentPlacement(tableSpace)
	}
	switch {
	case p.isRefType():
		elem.Type = p.refType()
		p.elemExprs(&elem)
	case p.Accept("func"), elem.Mode == wasm.Active: // an active segment may leave out the keyword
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
	p.sourceMap.addField(wasm.SectionElem, at)
}

func (p *parser) data(at int) {
	p.binding()
	var data wasm.Data
	data.Mode, data.Memory, data.Offset = p.segmentPlacement(memorySpace)
	data.Bytes = p.Strings()
	p.addData(data, at)
}

func (p *parser) addData(data wasm.Data, at int) {
	p.module.Datas = append(p.module.Datas, data)
	p.sourceMap.addField(wasm.SectionData, at)
}

// segmentPlacement consumes what makes a segment active, if it is there: an optional table or
// memory of the space s, and an offset. Older texts give the table or memory as a bare index.
func (p *parser) segmentPlacement(s space) (mode wasm.SegmentMode, index uint32, offset wasm.Expr) {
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

// tableWithElems consumes the abbreviation "reftype (elem ...)", which defines a segment and a
// table of exactly its size.
func (p *parser) tableWithElems(index uint32, is64 bool) wasm.Table {
	t := p.refType()
	at := p.Start
	elem := wasm.Elem{Table: index, Offset: zeroOffset(is64), Type: t}
	p.OpenList("elem")
	switch {
	case !p.isIndex():
		p.elemExprs(&elem)
	case t == wasm.FuncRef:
		p.elemFuncs(&elem)
	default: // a segment of function indices would not have the table's type
		for p.isIndex() {
			function := p.index(funcSpace)
			elem.Exprs = append(elem.Exprs, refFuncExpr(function))
		}
	}
	p.CloseList()
	p.addElem(elem, at)
	size := uint64(len(elem.Funcs) + len(elem.Exprs))
	return wasm.Table{Type: wasm.TableType{Limits: exactly(size, is64), Elem: t}}
}

// memoryWithData consumes the abbreviation "(pagesize n)? (data ...)", which defines a segment and
// a memory that is just large enough for it.
func (p *parser) memoryWithData(index uint32, is64 bool) wasm.MemoryType {
	var t wasm.MemoryType
	p.pageSize(&t)
	at := p.Start
	p.OpenList("data")
	data := wasm.Data{Memory: index, Offset: zeroOffset(is64), Bytes: p.Strings()}
	p.CloseList()
	p.addData(data, at)
	pageSize := uint64(1) << t.PageShift()
	pages := (uint64(len(data.Bytes)) + pageSize - 1) / pageSize
	t.Limits = exactly(pages, is64)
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

func refFuncExpr(function uint32) wasm.Expr {
	return constant(&wasm.Instr{Op: wasm.OpRefFunc, X: function})
}
