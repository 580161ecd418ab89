package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// debugInfo is a module's DWARF, of which a unit is read when an address first falls
// in it. Its zero value knows nothing.
//
// Addresses count from the start of the code section's content. A linker gives code
// that it has dropped the address 0, where no function can be, or one past all code.
type debugInfo struct {
	data       *dwarf.Data
	start, end uint64 // of the code section's content, in the binary
	units      []*unit
	// budget bounds the attributes and ranges that are read in all, since entries
	// can share a list of either and so cost the square of their size.
	budget int
}

const budgetPerByte = 8

type unit struct {
	entry  *dwarf.Entry
	ranges spans
	read   bool
	rows   []row // in order of address
	files  []*dwarf.LineFile
	scopes []scope // each before those inside it
}

type spans [][2]uint64

func (all spans) contain(address uint64) bool {
	return slices.ContainsFunc(all, func(s [2]uint64) bool { return s[0] <= address && address < s[1] })
}

// A row gives the place of the instructions from its address up to the next row's.
type row struct {
	address      uint64
	file         *dwarf.LineFile // nil where a sequence ends
	line, column int
}

// A scope is the code of a function, or of one inlined call of it.
type scope struct {
	entry  *dwarf.Entry
	ranges spans
}

func readDebugInfo(m *wasm.Module, encoded []byte) *debugInfo {
	sections := map[string][]byte{}
	for _, custom := range m.Customs {
		sections[custom.Name] = custom.Bytes
	}
	data, err := dwarf.New(sections[".debug_abbrev"], nil, nil, sections[".debug_info"], sections[".debug_line"], nil, sections[".debug_ranges"], sections[".debug_str"])
	if err != nil {
		return new(debugInfo)
	}
	for _, name := range [...]string{".debug_addr", ".debug_line_str", ".debug_str_offsets", ".debug_rnglists"} {
		_ = data.AddSection(name, sections[name]) // it fails for none of these
	}
	d := &debugInfo{data: data, budget: budgetPerByte * len(encoded)}
	d.start, d.end = codeSection(encoded)
	for r := data.Reader(); ; r.SkipChildren() {
		entry := d.next(r)
		if entry == nil {
			return d
		}
		if entry.Tag == dwarf.TagCompileUnit {
			d.units = append(d.units, &unit{entry: entry, ranges: d.rangesOf(entry)})
		}
	}
}

func codeSection(encoded []byte) (start, end uint64) {
	const header = 8
	for end = header; end < uint64(len(encoded)); {
		id := encoded[end]
		size, n := binary.Uvarint(encoded[end+1:])
		start = end + 1 + uint64(n)
		if end = start + size; id == wasm.SectionCode {
			return start, end
		}
	}
	return 0, 0
}

// next returns nil at the end, at an error, and once the budget is spent.
func (d *debugInfo) next(r *dwarf.Reader) *dwarf.Entry {
	entry, _ := r.Next()
	if entry == nil || d.budget < 0 {
		return nil
	}
	d.budget -= 1 + len(entry.Field)
	return entry
}

func (d *debugInfo) dropped(address uint64) bool { return address == 0 || address >= d.end-d.start }

func (d *debugInfo) rangesOf(entry *dwarf.Entry) spans {
	ranges, _ := d.data.Ranges(entry)
	d.budget -= len(ranges)
	return slices.DeleteFunc(ranges, func(r [2]uint64) bool { return d.dropped(r[0]) })
}

func (d *debugInfo) readRows(u *unit) {
	lines, _ := d.data.LineReader(u.entry)
	if lines == nil {
		return
	}
	var e dwarf.LineEntry
	for first, dropped := true, false; d.budget >= 0 && lines.Next(&e) == nil; first = e.EndSequence {
		if d.budget--; first {
			dropped = d.dropped(e.Address)
		}
		switch {
		case dropped:
		case e.EndSequence:
			u.rows = append(u.rows, row{address: e.Address})
		default:
			u.rows = append(u.rows, row{e.Address, e.File, e.Line, e.Column})
		}
	}
	// Sequences come in any order. No two touch: a function's size lies between them.
	slices.SortStableFunc(u.rows, func(a, b row) int { return cmp.Compare(a.address, b.address) })
	u.files = lines.Files()
}

func (d *debugInfo) readScopes(u *unit) {
	r := d.data.Reader()
	r.Seek(u.entry.Offset)
	d.next(r)
	for entry := d.next(r); entry != nil && entry.Tag != dwarf.TagCompileUnit; entry = d.next(r) {
		if entry.Tag != dwarf.TagSubprogram && entry.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		if ranges := d.rangesOf(entry); len(ranges) > 0 {
			u.scopes = append(u.scopes, scope{entry, ranges})
		} else if entry.Val(dwarf.AttrLowpc) != nil && entry.Tag == dwarf.TagSubprogram {
			r.SkipChildren() // their addresses may be relative to that of dropped code
		}
	}
}

// maxInlined bounds the locations of one instruction.
const maxInlined = 64

func (d *debugInfo) locate(offset uint32) (locations []Location) {
	address := uint64(offset) - d.start
	i := slices.IndexFunc(d.units, func(u *unit) bool { return u.ranges.contain(address) })
	if i < 0 {
		return nil
	}
	u := d.units[i]
	if !u.read {
		u.read = true
		d.readRows(u)
		d.readScopes(u)
	}
	var at Location
	if i := sort.Search(len(u.rows), func(i int) bool { return u.rows[i].address > address }); i > 0 {
		at = place(u.rows[i-1].file, u.rows[i-1].line, u.rows[i-1].column)
	}
	for _, s := range slices.Backward(u.scopes) {
		if !s.ranges.contain(address) {
			continue
		}
		at.Func = readable(d.nameOf(s.entry))
		if locations = append(locations, at); s.entry.Tag == dwarf.TagSubprogram || len(locations) == maxInlined {
			return locations
		}
		at = u.callSite(s.entry)
	}
	if at.File != "" {
		locations = append(locations, at) // line tables alone describe no function without inlined calls
	}
	return locations
}

func place(file *dwarf.LineFile, line, column int) Location {
	if file == nil {
		return Location{}
	}
	return Location{File: Printable(file.Name), Line: line, Column: column}
}

func (u *unit) callSite(inlined *dwarf.Entry) Location {
	file, ok := inlined.Val(dwarf.AttrCallFile).(int64)
	if !ok || uint64(file) >= uint64(len(u.files)) {
		return Location{}
	}
	line, _ := inlined.Val(dwarf.AttrCallLine).(int64)
	column, _ := inlined.Val(dwarf.AttrCallColumn).(int64)
	return place(u.files[file], int(line), int(column))
}

// nameOf follows a scope to its function's declaration, and prefers the linker's
// name, which is qualified.
func (d *debugInfo) nameOf(entry *dwarf.Entry) (name string) {
	const maxLinks = 4
	r := d.data.Reader()
	for range maxLinks {
		if linked, ok := entry.Val(dwarf.AttrLinkageName).(string); ok {
			return linked
		}
		if plain, ok := entry.Val(dwarf.AttrName).(string); ok {
			name = plain
		}
		origin, ok := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			origin, ok = entry.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		if !ok {
			break
		}
		r.Seek(origin)
		if entry, _ = r.Next(); entry == nil {
			break
		}
	}
	return name
}
