package wat

import "github.com/tamarack/tamarack/internal/format/wasm/lex"

// A scope is an index space as it is being filled.
type scope struct {
	count uint32
	ids   map[string]uint32
	names map[uint32]string
}

// A binding is what a definition is called: by id in the text, which may be
// empty, and by name in the name section.
type binding struct {
	id, name string
	named    bool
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
func (in *scope) add(b binding, value uint32) {
	if b.id != "" {
		put(&in.ids, b.id, value)
	}
	if b.named {
		put(&in.names, in.count, b.name)
	}
	in.count++
}

// keepNames files the names of a scope that belongs to a function or a type.
func (in *scope) keepNames(by *map[uint32]map[uint32]string, owner uint32) {
	if len(in.names) > 0 {
		put(by, owner, in.names)
	}
}

// put stores in a map that is made on first use, as most stay empty.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// bind adds an entry to a scope, with the binding that comes next.
func (p *parser) bind(in *scope, s space) {
	at := p.Start
	b := p.binding()
	if _, taken := in.ids[b.id]; taken {
		p.FailAt(at, "duplicate %s $%s", s, lex.Excerpt([]byte(b.id)))
	}
	in.add(b, in.count)
}

// define returns the index of the entry of s that the last walk has reached.
func (p *parser) define(s space) uint32 {
	p.defined[s]++
	return p.defined[s] - 1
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

func (p *parser) indexIn(in *scope, s space) uint32 {
	if p.Kind != lex.ID {
		return uint32(p.Uint(32, expectedIndex[s]))
	}
	at := p.Start
	id := p.ID()
	index, found := in.ids[string(id)]
	if !found {
		p.FailAt(at, "unknown %s $%s", s, lex.Excerpt(id))
	}
	if s == labelSpace {
		return uint32(len(p.labels)) - 1 - index
	}
	return index
}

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

// A label is a block that is open. The label scope maps an identifier to its
// place among these, so a look-up costs the same at any depth.
type label struct {
	id       string
	shadows  bool
	shadowed uint32
}

func (p *parser) pushLabel(b binding) {
	in := &p.scopes[labelSpace]
	shadowed, shadows := in.ids[b.id]
	in.add(b, uint32(len(p.labels)))
	p.labels = append(p.labels, label{id: b.id, shadows: shadows, shadowed: shadowed})
}

func (p *parser) popLabel() {
	l := p.labels[len(p.labels)-1]
	p.labels = p.labels[:len(p.labels)-1]
	if ids := p.scopes[labelSpace].ids; l.shadows {
		ids[l.id] = l.shadowed
	} else {
		delete(ids, l.id)
	}
}

// repeatLabel consumes the identifier that may follow end or else.
func (p *parser) repeatLabel() {
	at := p.Start
	if id := p.ID(); id != nil && string(id) != p.labels[len(p.labels)-1].id {
		p.FailAt(at, "mismatching label $%s, expected that of the innermost block", lex.Excerpt(id))
	}
}
