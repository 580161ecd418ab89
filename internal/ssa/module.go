package ssa

import "slices"

// A Module is a program as a language's front end writes it. Its functions are
// portable: they name symbols by their index, in Aux, and have Ptr and Exn for
// what each target represents in its own way.
type Module struct {
	Symbols []*Symbol
	Text    []byte // what it was parsed from, in which positions count; or nil
}

// A Symbol is something in a Module that has a name.
type Symbol struct {
	Name    string
	Kind    SymbolKind
	Linkage Linkage
	Pos     Pos
	// Origin, if set, is the module and the name under which wasm imports it.
	Origin *[2]string

	Signature Signature // of a function; a tag has only Params
	Variadic  bool      // an imported function takes more arguments, as in C
	Func      *Func

	ReadOnly bool      // of data or a global
	Type     Type      // of a global
	Bits     [2]uint64 // a global's first value

	Align uint32 // of data, which is also aligned for each of its items; or 0
	Items []Item
}

// A SymbolKind says what a Symbol is.
type SymbolKind uint8

// The kinds of symbol.
const (
	FuncSymbol SymbolKind = iota
	DataSymbol
	GlobalSymbol
	TagSymbol
)

func (k SymbolKind) String() string { return [...]string{"function", "data", "global", "tag"}[k] }

// A Linkage says who defines a Symbol, and who sees it.
type Linkage uint8

// The linkages.
const (
	Local Linkage = iota
	Exported
	Imported
)

// An Item is one part of a data symbol. Numbers and addresses are aligned to
// their size, like the fields of a C struct.
type Item struct {
	Kind   ItemKind
	Bytes  []byte
	Shape  Type      // of a number
	Bits   [2]uint64 // a number; in the first half, a count of zeros or an address's addend
	Symbol uint32    // of an address
}

// An ItemKind says what an Item is.
type ItemKind uint8

// The kinds of item.
const (
	BytesItem ItemKind = iota
	ZerosItem
	NumberItem
	AddressItem
)

// MaxAlign is the greatest alignment of data and of stack memory.
const MaxAlign = 1 << 16

// Add appends s and returns its index.
func (m *Module) Add(s *Symbol) uint32 {
	m.Symbols = append(m.Symbols, s)
	return uint32(len(m.Symbols) - 1)
}

// Find returns the index of the symbol that other objects know by name.
func (m *Module) Find(name string) (uint32, bool) {
	i := slices.IndexFunc(m.Symbols, func(s *Symbol) bool { return s.Name == name && s.Linkage != Local })
	return uint32(i), i >= 0
}

// A Source is what a portable function has besides its code: its module, and
// the names that its author gave.
type Source struct {
	Module *Module
	Labels map[*Block]string
	Names  map[Value]string
}

// Define gives s a portable function that has an empty entry block.
func (m *Module) Define(s *Symbol) *Func {
	f := new(Func)
	f.Reset()
	f.Name = s.Name
	f.Source = &Source{m, map[*Block]string{}, map[Value]string{}}
	s.Func = f
	f.Level = Portable
	f.Signature = s.Signature.Clone()
	f.NewBlock()
	return f
}

// Clone returns a copy of s that shares nothing with it.
func (s Signature) Clone() Signature {
	return Signature{slices.Clone(s.Params), slices.Clone(s.Results)}
}

// NamesSymbol reports whether, in a portable function, the Aux of op is a symbol.
func (op Op) NamesSymbol() bool {
	switch op {
	case Call, ReturnCall, SymbolAddress, GlobalGet, GlobalSet, ExnNew, ExnIs, ExnGet:
		return true
	}
	return false
}

// CopyFrom makes f a copy of the code of from, without its Source, and at AnyLevel.
func (f *Func) CopyFrom(from *Func) {
	f.Reset()
	f.Name = from.Name
	f.Signature = from.Signature.Clone()
	f.Insts = append(f.Insts[:0], from.Insts...)
	f.Vectors = append(f.Vectors, from.Vectors...)
	f.Inlined = append(f.Inlined, from.Inlined...)
	f.lists = append(f.lists, from.lists...)
	f.cases = append(f.cases, from.cases...)
	f.constants = constantTable{append(f.constants.slots[:0], from.constants.slots...), from.constants.count}
	for range from.Blocks {
		f.NewBlock()
	}
	copyEdges := func(to, edges []Edge) []Edge {
		for _, e := range edges {
			to = append(to, Edge{f.Blocks[e.Block.ID], e.Index})
		}
		return to
	}
	for i, old := range from.Blocks {
		b := f.Blocks[i]
		b.Cold = old.Cold
		b.Hint = old.Hint
		b.Insts = append(b.Insts, old.Insts...)
		b.Preds = copyEdges(b.Preds, old.Preds)
		b.Succs = copyEdges(b.Succs, old.Succs)
	}
}

// A Seal, embedded in a public type, gives the packages that can call Open the
// Module behind that type, and shows the others nothing.
type Seal struct{ verified func() (*Module, error) }

// NewSeal returns a Seal that opens with a function's results.
func NewSeal(verified func() (*Module, error)) Seal { return Seal{verified} }

func (s Seal) open() (*Module, error) {
	if s.verified == nil {
		return new(Module), nil
	}
	return s.verified()
}

// Open returns the verified Module behind something that embeds a Seal.
func Open(sealed interface{ open() (*Module, error) }) (*Module, error) { return sealed.open() }

// ResultTypes returns the types of the Results that lead rest, which is what
// follows a call.
func (f *Func) ResultTypes(rest []Value) (types []Type) {
	for _, v := range rest {
		if f.Insts[v].Op != Result {
			break
		}
		types = append(types, f.Insts[v].Type)
	}
	return types
}
