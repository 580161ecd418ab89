package debuginfo

import (
	"debug/dwarf"
	"slices"
	"sort"
)

// maxInlined bounds the locations of one instruction.
const maxInlined = 64

// locate returns the source locations of an offset in the binary, the innermost inlined call first.
func (d *debugInfo) locate(offset uint32) (locations []Location) {
	address := uint64(offset) - d.start
	u := d.unitAt(address)
	if u == nil {
		return nil
	}
	// The line table gives the place in the innermost scope. Each inlined call then gives the
	// place in the scope around it.
	at := u.placeAt(address)
	for _, s := range slices.Backward(u.scopes) {
		if !s.ranges.contain(address) {
			continue
		}
		at.Func = readable(d.nameOf(s.entry))
		locations = append(locations, at)
		if s.entry.Tag == dwarf.TagSubprogram || len(locations) == maxInlined {
			return locations
		}
		at = u.callSite(s.entry)
	}
	// A build with only line tables has no entry for a function that inlines nothing.
	if at.File != "" {
		locations = append(locations, at)
	}
	return locations
}

// unitAt returns the unit that holds an address, fully read, or nil.
func (d *debugInfo) unitAt(address uint64) *unit {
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
	return u
}

// placeAt returns what the line table says of an address.
func (u *unit) placeAt(address uint64) Location {
	next := sort.Search(len(u.rows), func(i int) bool { return u.rows[i].address > address })
	if next == 0 {
		return Location{}
	}
	r := u.rows[next-1]
	return place(r.file, r.line, r.column)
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
		entry, _ = r.Next()
		if entry == nil {
			break
		}
	}
	return name
}
