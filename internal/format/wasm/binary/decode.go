package binary

import (
	"fmt"
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// Decode reads a module, which shares its byte slices with data. It leaves the
// instructions of function bodies unread. Its error is an *Error, or a *budget.Error
// for a module that exceeds the default limit.
func Decode(data []byte) (*wasm.Module, error) { return DecodeWithin(data, budget.DefaultLimit) }

// DecodeWithin is Decode with another limit on memory.
func DecodeWithin(data []byte, limit budget.Limit) (*wasm.Module, error) {
	room := limit.Declarations()
	d := decoder{cursor: cursor{data: data, room: &room}, module: new(wasm.Module)}
	d.header()
	for d.remaining() > 0 {
		d.section()
	}
	if room < 0 {
		return nil, limit.Exceeded(-1, "declarations")
	}
	d.checkCounts()
	if d.err != nil {
		return nil, d.firstError()
	}
	return d.module, nil
}

// A decoder reads a section by its content and only then compares the size that
// was declared, so that a damaged entry is reported as such, not as a wrong size.
type decoder struct {
	cursor
	module    *wasm.Module
	last      uint8 // the id of the latest section, custom ones aside
	bodies    int   // how many of module.Funcs have their code
	dataCount uint32
}

func (d *decoder) header() {
	switch data := d.data; {
	case uint64(len(data)) > math.MaxInt32: // the compiler has other uses for the positions from there on
		d.fail(0, "module too large: %d bytes, expected less than 2 GiB", len(data))
	case len(data) >= len(magic) && string(data[:len(magic)]) != magic:
		d.fail(0, "magic header not detected: found %q, expected %q", data[:len(magic)], magic)
	case len(data) < len(magic+version):
		d.fail(len(data), "unexpected end: expected a header of %d bytes", len(magic+version))
	case string(data[6:8]) == componentLayer:
		d.fail(len(magic), "unknown binary version: this is a WebAssembly component, and only core modules are supported")
	case string(data[4:8]) != version:
		d.fail(len(magic), "unknown binary version: found % x, expected % x", data[4:8], version)
	default:
		d.pos = len(magic + version)
	}
}

func (d *decoder) section() {
	start := d.pos
	id := d.byte("a section id")
	if id >= wasm.NumSections {
		d.fail(start, "malformed section id: found %d, expected at most %d", id, wasm.NumSections-1)
		return
	}
	name := sectionNames[id]
	if id != wasm.SectionCustom {
		if wasm.SectionRank(id) <= wasm.SectionRank(d.last) {
			d.fail(start, "unexpected content after last section: the %s section may not follow the %s section", name, sectionNames[d.last])
		}
		d.last = id
	}
	size := d.length("the size of a section")
	if d.err != nil {
		return
	}
	end := d.pos + size
	d.content(id, end)
	switch {
	case d.err != nil:
		d.err.Message += fmt.Sprintf(" (in the %s section, which ends at %#x)", name, end)
	case d.pos != end:
		d.fail(min(d.pos, end), "section size mismatch: the %s section declares %d bytes but holds %d", name, size, size+d.pos-end)
	}
}

func (d *decoder) content(id uint8, end int) {
	m := d.module
	switch id {
	case wasm.SectionCustom:
		d.custom(end)
	case wasm.SectionType:
		m.RecGroups = vector(&d.cursor, d.recGroup)
	case wasm.SectionImport:
		m.Imports = entries(d, id, d.importEntry)
	case wasm.SectionFunc:
		types := entries(d, id, d.typeIndex)
		if !afford[wasm.Func](&d.cursor, len(types)) {
			return
		}
		m.Funcs = slices.Grow(m.Funcs, len(types))
		for _, t := range types {
			m.Funcs = append(m.Funcs, wasm.Func{Type: t})
		}
	case wasm.SectionTable:
		m.Tables = entries(d, id, d.table)
	case wasm.SectionMemory:
		m.Memories = entries(d, id, d.memoryType)
	case wasm.SectionTag:
		m.Tags = entries(d, id, d.tagType)
	case wasm.SectionGlobal:
		m.Globals = entries(d, id, d.global)
	case wasm.SectionExport:
		m.Exports = entries(d, id, d.export)
	case wasm.SectionStart:
		d.mark(id)
		m.Start, m.HasStart = d.funcIndex(), true
	case wasm.SectionElem:
		m.Elems = entries(d, id, d.elem)
	case wasm.SectionDataCount:
		d.dataCount, m.HasDataCount = d.u32("a count"), true
	case wasm.SectionCode:
		d.code()
	case wasm.SectionData:
		m.Datas = entries(d, id, d.dataSegment)
	}
}

// mark records that an entry of a section starts here.
func (d *decoder) mark(id uint8) {
	d.module.Offsets[id] = append(d.module.Offsets[id], d.offset())
}

func entries[T any](d *decoder, id uint8, entry func() T) []T {
	return vector(&d.cursor, func() T {
		d.mark(id)
		return entry()
	})
}

func (d *decoder) checkCounts() {
	m := d.module
	if d.bodies != len(m.Funcs) {
		d.fail(d.pos, "function and code section have inconsistent lengths: %d functions, %d bodies", len(m.Funcs), d.bodies)
	}
	if m.HasDataCount && uint64(d.dataCount) != uint64(len(m.Datas)) {
		d.fail(d.pos, "data count and data section have inconsistent lengths: %d declared, %d given", d.dataCount, len(m.Datas))
	}
}

func (d *decoder) custom(end int) {
	c := cursor{data: d.data[:end], pos: d.pos}
	name := c.name()
	if d.err = c.err; d.err != nil {
		d.pos = len(d.data)
		return
	}
	d.pos = end
	afford[wasm.Custom](&d.cursor, 1)
	d.module.Customs = append(d.module.Customs, wasm.Custom{Name: name, Bytes: d.since(c.pos), After: d.last})
}

// recGroup reads a group into the module's types and returns its size.
func (d *decoder) recGroup() uint32 {
	n := 1
	if d.accept(codeRec) {
		n = d.length("the size of a recursion group")
	}
	const copies = 2 // validation makes a canonical one
	for i := 0; i < n && afford[wasm.DefType](&d.cursor, copies); i++ {
		d.mark(wasm.SectionType)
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
	entry := wasm.Import{Module: d.name(), Name: d.name(), Kind: d.externKind("import kind")}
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
	return wasm.Export{Name: d.name(), Kind: d.externKind("export kind"), Index: d.u32("an index")}
}

func (d *decoder) table() wasm.Table {
	if !d.accept(codeTableInit) {
		return wasm.Table{Type: d.tableType()}
	}
	d.flags(0, "table attribute")
	return wasm.Table{Type: d.tableType(), Init: d.expr()}
}

func (d *decoder) global() wasm.Global {
	return wasm.Global{Type: d.globalType(), Init: d.expr()}
}

// segmentHead reads what element and data segments have in common.
func (d *decoder) segmentHead(maxFlags uint32, what string) (flags uint32, mode wasm.SegmentMode, index uint32, offset wasm.Expr) {
	start := d.pos
	if flags = d.u32(what); flags > maxFlags {
		d.fail(start, "malformed %s: found %d, expected at most %d", what, flags, maxFlags)
	}
	switch flags &^ segmentExprs {
	case segmentInactive:
		return flags, wasm.Passive, 0, offset
	case segmentInactive | segmentExplicit:
		return flags, wasm.Declarative, 0, offset
	case segmentExplicit:
		index = d.u32("an index")
	}
	return flags, wasm.Active, index, d.expr()
}

func (d *decoder) elem() wasm.Elem {
	flags, mode, table, offset := d.segmentHead(segmentInactive|segmentExplicit|segmentExprs, "elements segment kind")
	elem := wasm.Elem{Mode: mode, Table: table, Offset: offset, Type: wasm.FuncRef}
	typed := flags&^segmentExprs != 0
	if flags&segmentExprs == 0 {
		if typed {
			d.flags(0, "element kind")
		}
		elem.Type, elem.Funcs = wasm.FuncListType, vector(&d.cursor, d.funcIndex)
		return elem
	}
	if typed {
		elem.Type = d.refType("reference type")
	}
	elem.Exprs = vector(&d.cursor, d.expr)
	return elem
}

func (d *decoder) dataSegment() wasm.Data {
	_, mode, memory, offset := d.segmentHead(segmentExplicit, "data segment kind")
	return wasm.Data{Mode: mode, Memory: memory, Offset: offset, Bytes: d.bytes("the size of a data segment")}
}
