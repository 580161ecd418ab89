package binary

import (
	"maps"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// NameSection is the name of the custom section that Names describes.
const NameSection = "name"

// Names is the content of a name section: names by index. They come from the
// guest, and are valid UTF-8 but otherwise anything.
type Names struct {
	Module                                                      string
	Funcs, Types, Tables, Memories, Globals, Elems, Datas, Tags map[uint32]string
	Locals, Labels                                              map[uint32]map[uint32]string // by function
	Fields                                                      map[uint32]map[uint32]string // by type
}

// The ids of the subsections of the name section.
const (
	moduleNameID = iota
	funcNamesID
	localNamesID
	labelNamesID
	typeNamesID
	tableNamesID
	memoryNamesID
	globalNamesID
	elemNamesID
	dataNamesID
	fieldNamesID
	tagNamesID
)

// subsections returns a pointer to each field, by the id of its subsection.
func (n *Names) subsections() []any {
	return []any{
		moduleNameID:  &n.Module,
		funcNamesID:   &n.Funcs,
		localNamesID:  &n.Locals,
		labelNamesID:  &n.Labels,
		typeNamesID:   &n.Types,
		tableNamesID:  &n.Tables,
		memoryNamesID: &n.Memories,
		globalNamesID: &n.Globals,
		elemNamesID:   &n.Elems,
		dataNamesID:   &n.Datas,
		fieldNamesID:  &n.Fields,
		tagNamesID:    &n.Tags,
	}
}

// DecodeNames reads m's name section. The result is empty, never nil, if there
// is none; a damaged subsection is left out.
func DecodeNames(m *wasm.Module) *Names {
	n := new(Names)
	decodeSubsections(m, n.subsections())
	return n
}

// FuncNames returns DecodeNames(m).Funcs, and skips the other subsections.
func FuncNames(m *wasm.Module) map[uint32]string {
	var names map[uint32]string
	decodeSubsections(m, []any{funcNamesID: &names})
	return names
}

// ModuleName returns DecodeNames(m).Module, and skips the other subsections.
func ModuleName(m *wasm.Module) string {
	var name string
	decodeSubsections(m, []any{moduleNameID: &name})
	return name
}

// LocalNames returns DecodeNames(m).Locals, and skips the other subsections.
func LocalNames(m *wasm.Module) map[uint32]map[uint32]string {
	var names map[uint32]map[uint32]string
	decodeSubsections(m, []any{localNamesID: &names})
	return names
}

// decodeSubsections reads each subsection through the pointer that fields has at its id, and skips
// those that have none.
func decodeSubsections(m *wasm.Module, fields []any) {
	section := customSection(m, NameSection)
	for section.remaining() > 0 {
		id := section.byte("a subsection id")
		c := &cursor{data: section.bytes("the size of a subsection")}
		if int(id) >= len(fields) {
			continue
		}
		names := func() map[uint32]string { return indexMap(c, c.name) }
		switch field := fields[id].(type) {
		case *string:
			setIfWhole(c, field, c.name())
		case *map[uint32]string:
			setIfWhole(c, field, names())
		case *map[uint32]map[uint32]string:
			setIfWhole(c, field, indexMap(c, names))
		}
	}
}

// customSection returns a cursor over m's first custom section of that name,
// or over nothing.
func customSection(m *wasm.Module, name string) *cursor {
	if i := m.FindCustom(name); i >= 0 {
		return &cursor{data: m.Customs[i].Bytes}
	}
	return new(cursor)
}

// setIfWhole stores a value that was read from c, if that took all of c and found no fault.
func setIfWhole[T any](c *cursor, field *T, value T) {
	if c.err == nil && c.remaining() == 0 {
		*field = value
	}
}

// indexMap reads a vector of indices, each followed by a value.
func indexMap[T any](c *cursor, value func() T) map[uint32]T {
	const maxPreallocated = 1 << 12 // the count may be a lie
	n := c.length("a count")
	values := make(map[uint32]T, min(n, maxPreallocated))
	for ; n > 0 && c.err == nil; n-- {
		index := c.u32("an index")
		values[index] = value()
	}
	return values
}

// EncodeNames returns the content of a name section, which is empty if n is.
func EncodeNames(n *Names) []byte {
	var b []byte
	for id, field := range n.subsections() {
		var content []byte
		switch field := field.(type) {
		case *string:
			content = appendBytes(nil, *field)
		case *map[uint32]string:
			content = appendNameMap(nil, *field)
		case *map[uint32]map[uint32]string:
			content = appendIndexMap(nil, *field, appendNameMap)
		}
		if len(content) > 1 { // more than a length of zero
			b = appendBytes(append(b, byte(id)), content)
		}
	}
	return b
}

func appendNameMap(b []byte, names map[uint32]string) []byte {
	return appendIndexMap(b, names, appendBytes[string])
}

func appendIndexMap[T any](b []byte, values map[uint32]T, value func([]byte, T) []byte) []byte {
	return appendVector(b, slices.Sorted(maps.Keys(values)), func(b []byte, index uint32) []byte {
		return value(AppendU32(b, index), values[index])
	})
}
