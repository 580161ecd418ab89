package wat

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// An identifier is the text's spelling of a name from the name section. Names may be empty or
// repeated and identifiers may not, so the two can differ. An @name annotation then gives the name.
type identifier struct {
	id      string // as written, with its $
	name    string
	differs bool
}

// identifiers are those of one scope, by index.
type identifiers map[uint32]identifier

// makeIdentifiers makes distinct identifiers for the names of a space that has count entries. It
// ignores names whose index is out of range.
func makeIdentifiers(names map[uint32]string, count uint64) identifiers {
	if len(names) == 0 {
		return nil
	}
	ids := make(identifiers, len(names))
	taken := map[string]bool{"": true}
	for _, index := range slices.Sorted(maps.Keys(names)) {
		if uint64(index) >= count {
			break
		}
		name := names[index]
		unique := name
		for taken[unique] {
			unique += "#" + strconv.FormatUint(uint64(index), 10)
		}
		taken[unique] = true
		ids[index] = identifier{id: string(lex.AppendID(nil, unique)), name: name, differs: unique != name}
	}
	return ids
}

// findNames reads the name section, and makes the identifiers of all but locals and labels.
func (p *printer) findNames() {
	m := p.module
	p.names = binary.DecodeNames(m)
	counts := [localSpace]int{
		funcSpace: len(m.Funcs), tableSpace: len(m.Tables), memorySpace: len(m.Memories), globalSpace: len(m.Globals),
		tagSpace: len(m.Tags), typeSpace: len(m.Types), elemSpace: len(m.Elems), dataSpace: len(m.Datas),
	}
	for _, imp := range m.Imports {
		counts[imp.Kind]++
	}
	for s, names := range namesBySpace(p.names) {
		p.ids[s] = makeIdentifiers(*names, uint64(counts[s]))
	}
	for index, t := range m.Types {
		if names := p.names.Fields[uint32(index)]; t.Kind == wasm.StructKind && names != nil {
			put(&p.fieldIDs, uint32(index), makeIdentifiers(names, uint64(len(t.Fields))))
		}
	}
}

// bind writes an identifier where it is defined.
func (p *printer) bind(id identifier) {
	p.word(id.id)
	if id.differs {
		p.open("@" + nameAnnotation)
		p.name(id.name)
		p.close()
	}
	p.namesBound++
}

// define writes the identifier of the next entry of s, and its index in a comment.
func (p *printer) define(s space) uint32 {
	index := p.defined[s]
	p.defined[s]++
	if id, named := p.ids[s][index]; named {
		p.bind(id)
	}
	p.number(" (;", uint64(index))
	p.text(";)")
	return index
}

// index writes a reference to an entry of s.
func (p *printer) index(s space, index uint32) {
	if s == labelSpace {
		p.label(index)
	} else {
		p.indexIn(p.ids[s], index)
	}
}

func (p *printer) indexIn(ids identifiers, index uint32) {
	if id, named := ids[index]; named {
		p.refer(id.id)
	} else {
		p.number(" ", uint64(index))
	}
}

// refer writes an identifier where it is used. A listing cuts a long one short, because it is held
// in memory, and each byte of code could otherwise repeat a huge name.
func (p *printer) refer(id string) {
	const longestListed = 128
	if p.beforeInstruction != nil && len(id) > longestListed {
		id = strings.ToValidUTF8(id[:longestListed], "") + "…"
	}
	p.word(id)
}

// boundAllNames reports whether the text so far gives every entry of the name section.
func (p *printer) boundAllNames() bool {
	total := min(len(p.names.Module), 1)
	for _, names := range namesBySpace(p.names) {
		total += len(*names)
	}
	for _, owners := range [...]map[uint32]map[uint32]string{p.names.Locals, p.names.Labels, p.names.Fields} {
		for _, names := range owners {
			total += max(len(names), 1) // text cannot give an empty list, so one is never bound
		}
	}
	return total > 0 && total == p.namesBound
}
