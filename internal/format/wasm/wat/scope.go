package wat

import "github.com/tamarack/tamarack/internal/format/wasm/lex"

// A scope is an index space that is being filled, with the identifiers bound in it.
type scope struct {
	count uint32            // of the entries so far
	ids   map[string]uint32 // the index that each identifier stands for; but see label
	names map[uint32]string // for the name section, by index
}

// A binding is what a definition is called.
type binding struct {
	id    string // its identifier in the text, without the $; empty if it has none
	name  string // its name in the name section: that of an @name annotation, or else id
	named bool   // it has such a name, which may be empty
}

// binding consumes an identifier and an @name annotation, both optional.
func (p *parser) binding() binding {
	id := string(p.ID())
	if !p.IsAnnotation(nameAnnotation) {
		return binding{id: id, name: id, named: id != ""}
	}
	p.EnterAnnotation()
	name := p.Name()
	p.CloseList()
	return binding{id: id, name: name, named: true}
}

func (p *parser) isBinding() bool { return p.Kind == lex.ID || p.IsAnnotation(nameAnnotation) }

// add adds an entry, whose identifier stands for value.
func (sc *scope) add(b binding, value uint32) {
	if b.id != "" {
		put(&sc.ids, b.id, value)
	}
	if b.named {
		put(&sc.names, sc.count, b.name)
	}
	sc.count++
}

// keepNames stores the names of a scope that belongs to a function or a type in byOwner, under the
// index of that owner.
func (sc *scope) keepNames(byOwner *map[uint32]map[uint32]string, owner uint32) {
	if len(sc.names) > 0 {
		put(byOwner, owner, sc.names)
	}
}

// put stores in a map that is made on first use, as most stay empty.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// bind consumes a binding, and adds an entry with it to sc. The space s is only for errors.
func (p *parser) bind(sc *scope, s space) {
	at := p.Start
	b := p.binding()
	if _, taken := sc.ids[b.id]; taken {
		p.FailAt(at, "duplicate %s $%s", s, lex.Excerpt([]byte(b.id)))
	}
	sc.add(b, sc.count)
}

// define returns the index of the next entry of s, which the third pass has just reached.
func (p *parser) define(s space) uint32 {
	index := p.defined[s]
	p.defined[s]++
	return index
}

func (p *parser) isIndex() bool { return p.Kind == lex.ID || p.IsUint() }

// isIndexPair reports whether two indices come next.
func (p *parser) isIndexPair() bool {
	if !p.isIndex() {
		return false
	}
	ahead := p.Lexer
	ahead.Next()
	return ahead.Kind == lex.ID || ahead.IsUint()
}

// index consumes a reference to an entry of s.
func (p *parser) index(s space) uint32 { return p.indexIn(&p.scopes[s], s) }

// indexIn consumes a reference to an entry of sc, which is a scope of the space s.
func (p *parser) indexIn(sc *scope, s space) uint32 {
	if p.Kind != lex.ID {
		return uint32(p.Uint(32, expectedIndex[s]))
	}
	at := p.Start
	id := p.ID()
	index, found := sc.ids[string(id)]
	if !found {
		p.FailAt(at, "unknown %s $%s", s, lex.Excerpt(id))
	}
	if s == labelSpace {
		return uint32(len(p.labels)) - 1 - index // a branch counts outward from the innermost block
	}
	return index
}

// expectedIndex holds the words for a missing index, so that no reference has to build them.
var expectedIndex = func() (phrases [numSpaces]string) {
	for s, noun := range spaceNouns {
		phrases[s] = "the " + noun + "'s index or identifier"
	}
	return phrases
}()

// optionalIndex consumes a reference to an entry of s, which defaults to 0.
func (p *parser) optionalIndex(s space) uint32 {
	if p.isIndex() {
		return p.index(s)
	}
	return 0
}

// A label belongs to an open block. The label scope maps an identifier to a position in the stack
// of labels, so a lookup costs the same at any depth. A label may shadow an outer one with the same
// identifier, and then restores it when it is popped.
type label struct {
	id       string
	shadows  bool
	shadowed uint32 // the position of the outer label
}

func (p *parser) pushLabel(b binding) {
	sc := &p.scopes[labelSpace]
	shadowed, shadows := sc.ids[b.id]
	sc.add(b, uint32(len(p.labels)))
	p.labels = append(p.labels, label{id: b.id, shadows: shadows, shadowed: shadowed})
}

func (p *parser) popLabel() {
	last := len(p.labels) - 1
	popped := p.labels[last]
	p.labels = p.labels[:last]
	ids := p.scopes[labelSpace].ids
	if popped.shadows {
		ids[popped.id] = popped.shadowed
	} else {
		delete(ids, popped.id)
	}
}

// repeatLabel consumes the identifier that may follow a clause such as end or else, and checks that
// it is the block's.
func (p *parser) repeatLabel() {
	at := p.Start
	id := p.ID()
	if id != nil && string(id) != p.labels[len(p.labels)-1].id {
		p.FailAt(at, "mismatching label $%s, expected that of the innermost block", lex.Excerpt(id))
	}
}
