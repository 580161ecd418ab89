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
	memoryLeft := limit.Declarations()
	d := decoder{cursor: cursor{data: data, memoryLeft: &memoryLeft}, module: new(wasm.Module)}
	d.header()
	for d.remaining() > 0 {
		d.section()
	}
	if memoryLeft < 0 {
		return nil, limit.Exceeded(-1, "declarations")
	}
	d.checkCounts()
	if d.err != nil {
		return nil, d.firstError()
	}
	return d.module, nil
}

// A decoder reads a module. It reads each section by its content, and only then compares the size
// that was declared, so that a damaged entry is reported as such and not as a wrong size.
type decoder struct {
	cursor
	module      *wasm.Module
	lastSection uint8  // the id of the latest section that is not a custom one
	bodies      int    // how many bodies the code section has given
	dataCount   uint32 // from the data count section
}

func (d *decoder) header() {
	const headerSize = len(magic + version)
	data := d.data
	switch {
	case uint64(len(data)) > math.MaxInt32: // the compiler gives larger offsets other meanings
		d.fail(0, "module too large: %d bytes, expected less than 2 GiB", len(data))
	case len(data) >= len(magic) && string(data[:len(magic)]) != magic:
		d.fail(0, "magic header not detected: found %q, expected %q", data[:len(magic)], magic)
	case len(data) < headerSize:
		d.fail(len(data), "unexpected end: expected a header of %d bytes", headerSize)
	case string(data[headerSize-len(componentLayer):headerSize]) == componentLayer:
		d.fail(len(magic), "unknown binary version: this is a WebAssembly component, and only core modules are supported")
	case string(data[len(magic):headerSize]) != version:
		d.fail(len(magic), "unknown binary version: found % x, expected % x", data[len(magic):headerSize], version)
	default:
		d.pos = headerSize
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
		if wasm.SectionRank(id) <= wasm.SectionRank(d.lastSection) {
			d.fail(start, "unexpected content after last section: the %s section may not follow the %s section",
				name, sectionNames[d.lastSection])
		}
		d.lastSection = id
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
		d.fail(min(d.pos, end), "section size mismatch: the %s section declares %d bytes but holds %d",
			name, size, size+d.pos-end)
	}
}

// content reads the content of the section with the given id, which declares that it ends at end.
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
		d.funcTypes()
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
		d.markEntry(id)
		m.Start = d.funcIndex()
		m.HasStart = true
	case wasm.SectionElem:
		m.Elems = entries(d, id, d.elem)
	case wasm.SectionDataCount:
		d.markEntry(id)
		d.dataCount = d.u32("a count")
		m.HasDataCount = true
	case wasm.SectionCode:
		d.code()
	case wasm.SectionData:
		m.Datas = entries(d, id, d.dataSegment)
	}
}

// funcTypes reads the function section. The code section fills in the rest of each function.
func (d *decoder) funcTypes() {
	types := entries(d, wasm.SectionFunc, d.typeIndex)
	spendMemory[wasm.Func](&d.cursor, len(types))
	if d.err != nil {
		return
	}
	m := d.module
	m.Funcs = slices.Grow(m.Funcs, len(types))
	for _, t := range types {
		m.Funcs = append(m.Funcs, wasm.Func{Type: t})
	}
}

// markEntry records that an entry of a section starts here.
func (d *decoder) markEntry(id uint8) {
	d.module.Offsets[id] = append(d.module.Offsets[id], d.offset())
}

// entries reads the vector of a section's entries, and records where each starts.
func entries[T any](d *decoder, id uint8, entry func() T) []T {
	return vector(&d.cursor, func() T {
		d.markEntry(id)
		return entry()
	})
}

// checkCounts checks the counts that two sections must agree on.
func (d *decoder) checkCounts() {
	m := d.module
	if d.bodies != len(m.Funcs) {
		d.fail(d.pos, "function and code section have inconsistent lengths: %d functions, %d bodies", len(m.Funcs), d.bodies)
	}
	if m.HasDataCount && uint64(d.dataCount) != uint64(len(m.Datas)) {
		d.fail(d.pos, "data count and data section have inconsistent lengths: %d declared, %d given", d.dataCount, len(m.Datas))
	}
}

// custom reads a custom section that ends at end. Its name must not run past that.
func (d *decoder) custom(end int) {
	section := cursor{data: d.data[:end], pos: d.pos}
	name := section.name()
	if section.err != nil {
		d.err = section.err
		d.pos = len(d.data)
		return
	}
	d.pos = end
	spendMemory[wasm.Custom](&d.cursor, 1)
	custom := wasm.Custom{Name: name, Bytes: d.since(section.pos), After: d.lastSection}
	d.module.Customs = append(d.module.Customs, custom)
}
