package binary

import "github.com/tamarack/tamarack/internal/format/wasm"

// recGroup reads a group into the module's types and returns its size.
func (d *decoder) recGroup() uint32 {
	n := 1
	if d.accept(codeRec) {
		n = d.length("the size of a recursion group")
	}
	const copies = 2 // validation makes a canonical copy of each type
	for range n {
		spendMemory[wasm.DefType](&d.cursor, copies)
		if d.err != nil {
			break
		}
		d.markEntry(wasm.SectionType)
		d.module.Types = append(d.module.Types, d.defType())
	}
	return uint32(n)
}

func (d *decoder) funcIndex() uint32 { return d.u32("a function index") }

func (d *decoder) externKind(what string) wasm.ExternKind {
	kind := wasm.ExternKind(d.byte(what))
	if kind > wasm.ExternTag {
		d.fail(d.pos-1, "malformed %s: found %d, expected at most %d", what, kind, wasm.ExternTag)
	}
	return kind
}

func (d *decoder) importEntry() wasm.Import {
	var entry wasm.Import
	entry.Module = d.name()
	entry.Name = d.name()
	entry.Kind = d.externKind("import kind")
	switch entry.Kind {
	case wasm.ExternFunc:
		entry.Type = d.typeIndex()
	case wasm.ExternTable:
		entry.Table = d.tableType()
	case wasm.ExternMemory:
		entry.Memory = d.memoryType()
	case wasm.ExternGlobal:
		entry.Global = d.globalType()
	case wasm.ExternTag:
		entry.Type = d.tagType()
	}
	return entry
}

func (d *decoder) export() wasm.Export {
	name := d.name()
	kind := d.externKind("export kind")
	index := d.u32("an index")
	return wasm.Export{Name: name, Kind: kind, Index: index}
}

func (d *decoder) table() wasm.Table {
	if !d.accept(codeTableInit) {
		return wasm.Table{Type: d.tableType()}
	}
	d.flags(0, "table attribute")
	t := d.tableType()
	return wasm.Table{Type: t, Init: d.expr()}
}

func (d *decoder) global() wasm.Global {
	t := d.globalType()
	return wasm.Global{Type: t, Init: d.expr()}
}

// A segmentHead is the start that element and data segments have in common.
type segmentHead struct {
	flags  uint32
	mode   wasm.SegmentMode
	index  uint32    // of an active segment's table or memory
	offset wasm.Expr // of an active segment
}

// segmentHead reads what element and data segments have in common.
func (d *decoder) segmentHead(maxFlags uint32, what string) segmentHead {
	start := d.pos
	head := segmentHead{flags: d.u32(what), mode: wasm.Active}
	if head.flags > maxFlags {
		d.fail(start, "malformed %s: found %d, expected at most %d", what, head.flags, maxFlags)
	}
	switch head.flags &^ segmentExprs {
	case segmentInactive:
		head.mode = wasm.Passive
	case segmentInactive | segmentExplicit:
		head.mode = wasm.Declarative
	case segmentExplicit:
		head.index = d.u32("an index")
	}
	if head.mode == wasm.Active {
		head.offset = d.expr()
	}
	return head
}

func (d *decoder) elem() wasm.Elem {
	head := d.segmentHead(segmentInactive|segmentExplicit|segmentExprs, "elements segment kind")
	elem := wasm.Elem{Mode: head.mode, Table: head.index, Offset: head.offset}
	// Only the short form of an active segment, which implies table 0, leaves out the type.
	statesType := head.flags&^segmentExprs != 0
	if head.flags&segmentExprs == 0 {
		if statesType {
			d.flags(0, "element kind")
		}
		elem.Type = wasm.FuncListType
		elem.Funcs = vector(&d.cursor, d.funcIndex)
		return elem
	}
	elem.Type = wasm.FuncRef
	if statesType {
		elem.Type = d.refType("reference type")
	}
	elem.Exprs = vector(&d.cursor, d.expr)
	return elem
}

func (d *decoder) dataSegment() wasm.Data {
	head := d.segmentHead(segmentExplicit, "data segment kind")
	content := d.bytes("the size of a data segment")
	return wasm.Data{Mode: head.mode, Memory: head.index, Offset: head.offset, Bytes: content}
}
