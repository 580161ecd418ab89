package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// debugInfo is a module's DWARF. Each compilation unit is read when an address first falls in it.
// The zero debugInfo has no units.
//
// Addresses count from the start of the code section's content. A linker gives code that it has
// dropped the address 0, where no function can be, or an address past all code.
type debugInfo struct {
	data       *dwarf.Data
	start, end uint64 // of the code section's content, in the binary
	units      []*unit
	// budget is how many more attributes, ranges and rows may be read. Entries can share a list of
	// attributes or of ranges, so without it a hostile module could cost the square of its size.
	budget int
}

// budgetPerByte is the budget for each byte of the module.
const budgetPerByte = 8

// A unit is a compilation unit.
type unit struct {
	entry  *dwarf.Entry
	ranges spans
	read   bool  // the fields below are filled in
	rows   []row // in order of address
	files  []*dwarf.LineFile
	scopes []scope // each before those inside it
}

// spans are ranges of addresses, each from its start up to but excluding its end.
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

// readDebugInfo finds the units of m's DWARF, and reads only their address ranges.
func readDebugInfo(m *wasm.Module, encoded []byte) *debugInfo {
	data, err := openDWARF(m)
	if err != nil {
		return new(debugInfo)
	}
	d := &debugInfo{data: data, budget: budgetPerByte * len(encoded)}
	d.start, d.end = codeSection(encoded)
	r := data.Reader()
	for entry := d.next(r); entry != nil; entry = d.next(r) {
		if entry.Tag == dwarf.TagCompileUnit {
			d.units = append(d.units, &unit{entry: entry, ranges: d.rangesOf(entry)})
		}
		r.SkipChildren()
	}
	return d
}

func openDWARF(m *wasm.Module) (*dwarf.Data, error) {
	sections := map[string][]byte{}
	for _, custom := range m.Customs {
		sections[custom.Name] = custom.Bytes
	}
	data, err := dwarf.New(sections[".debug_abbrev"], nil, nil, sections[".debug_info"],
		sections[".debug_line"], nil, sections[".debug_ranges"], sections[".debug_str"])
	if err != nil {
		return nil, err
	}
	for _, name := range [...]string{".debug_addr", ".debug_line_str", ".debug_str_offsets", ".debug_rnglists"} {
		_ = data.AddSection(name, sections[name]) // it fails for none of these
	}
	return data, nil
}

// codeSection returns where the content of a valid module's code section lies, or zeros.
func codeSection(encoded []byte) (start, end uint64) {
	const headerSize = 8
	for section := uint64(headerSize); section < uint64(len(encoded)); section = end {
		id := encoded[section]
		size, sizeLength := binary.Uvarint(encoded[section+1:])
		start = section + 1 + uint64(sizeLength)
		end = start + size
		if id == wasm.SectionCode {
			return start, end
		}
	}
	return 0, 0
}

// next reads an entry. It returns nil at the end, at an error, and once the budget is spent.
func (d *debugInfo) next(r *dwarf.Reader) *dwarf.Entry {
	entry, _ := r.Next()
	if entry == nil || d.budget < 0 {
		return nil
	}
	d.budget -= 1 + len(entry.Field)
	return entry
}

// dropped reports whether an address belongs to code that the linker has dropped.
func (d *debugInfo) dropped(address uint64) bool { return address == 0 || address >= d.end-d.start }

// rangesOf leaves out the ranges of dropped code. Binaryen may drop only the end of one: it
// sets that to 0, which as a length from the start reads as the address 2^32.
func (d *debugInfo) rangesOf(entry *dwarf.Entry) spans {
	ranges, _ := d.data.Ranges(entry)
	d.budget -= len(ranges)
	return slices.DeleteFunc(ranges, func(r [2]uint64) bool { return d.dropped(r[0]) || r[1] > math.MaxInt32 })
}

// readRows reads a unit's line table. That consists of sequences of rows, each for one stretch of
// code, and a sequence whose first address is dropped is left out whole.
func (d *debugInfo) readRows(u *unit) {
	lines, _ := d.data.LineReader(u.entry)
	if lines == nil {
		return
	}
	var e dwarf.LineEntry
	startsSequence := true
	dropped := false
	for d.budget >= 0 {
		if err := lines.Next(&e); err != nil {
			break
		}
		d.budget--
		if startsSequence {
			dropped = d.dropped(e.Address)
		}
		startsSequence = e.EndSequence
		switch {
		case dropped:
		case e.EndSequence:
			u.rows = append(u.rows, row{address: e.Address})
		default:
			u.rows = append(u.rows, row{address: e.Address, file: e.File, line: e.Line, column: e.Column})
		}
	}
	// Sequences come in any order. The end of one never has the address of the start of another,
	// because the size of a function lies between them, so sorting by address is enough.
	slices.SortStableFunc(u.rows, func(a, b row) int { return cmp.Compare(a.address, b.address) })
	u.files = lines.Files()
}

// readScopes finds a unit's functions and inlined calls.
func (d *debugInfo) readScopes(u *unit) {
	r := d.data.Reader()
	r.Seek(u.entry.Offset)
	d.next(r) // the unit's own entry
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
