package ir

import (
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A Linkage says where a symbol is defined, and where it is visible.
type Linkage uint8

// The linkages.
const (
	Local  = Linkage(ssa.Local)    // defined here, and seen only here
	Export = Linkage(ssa.Exported) // also seen by the host, or by other objects
	Import = Linkage(ssa.Imported) // defined by the host, or by another object
)

// A symbol is what Func, Data, Global and Tag have in common.
type symbol struct {
	module *Module
	index  uint32
}

func (m *Module) add(linkage Linkage, s *ssa.Symbol) symbol {
	added := symbol{m, m.core().Add(s)}
	m.admit(added.index, s)
	s.Linkage = ssa.Linkage(min(linkage, Import))
	if linkage > Import {
		added.fail("its linkage is not Local, Export or Import")
	}
	return added
}

func (m *Module) lookup(name string, kind ssa.SymbolKind) (symbol, bool) {
	if i, ok := m.byName[name]; ok && m.inner.Symbols[i].Kind == kind {
		return symbol{m, i}, true
	}
	return symbol{}, false
}

// core returns the internal symbol. The zero symbol gets a throwaway one, so its methods have no effect.
func (s symbol) core() *ssa.Symbol {
	if s.module == nil {
		return new(ssa.Symbol)
	}
	return s.module.inner.Symbols[s.index]
}

func (s symbol) fail(fault string) {
	if s.module != nil && fault != "" {
		s.module.fail(verify.InSymbol(s.module.inner, s.core(), "%s", fault))
	}
}

// faultIn says why s cannot be used in m, or returns "" if it can.
func (s symbol) faultIn(m *Module) string {
	if s.module != m {
		return "it names a symbol that this module did not make"
	}
	return ""
}

// Name returns the symbol's name.
func (s symbol) Name() string { return s.core().Name }

// An Addressable is a [Func] or [Data].
type Addressable interface{ addressable() symbol }

func (f Func) addressable() symbol { return f.symbol }
func (d Data) addressable() symbol { return d.symbol }

func addressed(a Addressable) symbol {
	if a == nil {
		return symbol{}
	}
	return a.addressable()
}

// A Func is a function of a module.
type Func struct{ symbol }

// NewFunc declares a function. Unless it is imported, [Func.Build] must define it.
func (m *Module) NewFunc(linkage Linkage, name string, signature Signature) Func {
	types := ssa.Signature{Params: coreTypes(signature.Params), Results: coreTypes(signature.Results)}
	return Func{m.add(linkage, &ssa.Symbol{Name: name, Kind: ssa.FuncSymbol, Signature: types, Variadic: signature.Variadic})}
}

// LookupFunc returns the function with the given name, and whether there is one. Use it to refer to
// the functions of a module from [Parse].
func (m *Module) LookupFunc(name string) (Func, bool) {
	s, ok := m.lookup(name, ssa.FuncSymbol)
	return Func{s}, ok
}

// From sets the module and the name under which WebAssembly imports f, and returns f. The defaults
// are "env" and the name of f.
func (f Func) From(module, name string) Func {
	f.core().Origin = &[2]string{module, name}
	return f
}

// Data is named memory that lasts as long as the program.
type Data struct{ symbol }

// NewData declares data whose initial content is the given items. Imported data has no items.
func (m *Module) NewData(linkage Linkage, name string, items ...Item) Data {
	return Data{m.add(linkage, &ssa.Symbol{Name: name, Kind: ssa.DataSymbol})}.Append(items...)
}

// LookupData returns the data with the given name, and whether there is any.
func (m *Module) LookupData(name string) (Data, bool) {
	s, ok := m.lookup(name, ssa.DataSymbol)
	return Data{s}, ok
}

// Append adds items to the end of d, and returns d. Use it for items that point to d itself, or to
// symbols that are declared after it.
func (d Data) Append(items ...Item) Data {
	for _, item := range items {
		if item == nil {
			d.fail("an item is nil")
		} else if converted, fault := item.item(d.module); fault != "" {
			d.fail(fault)
		} else {
			d.core().Items = append(d.core().Items, converted)
		}
	}
	return d
}

// Align makes d's address a multiple of bytes, which must be a power of two up to 65,536. It returns d.
func (d Data) Align(bytes uint32) Data {
	d.core().Align = bytes
	return d
}

// ReadOnly declares that the program never writes to d, and returns d. Native code enforces this.
func (d Data) ReadOnly() Data {
	d.core().ReadOnly = true
	return d
}

// A Global is a variable of the whole module, whose address cannot be taken. In WebAssembly it is a
// global, and in a native object it is like a global variable in C.
type Global struct{ symbol }

// NewGlobal declares a global with the initial value first. For an import, only the type of first matters.
func (m *Module) NewGlobal(linkage Linkage, name string, first Const) Global {
	g := Global{m.add(linkage, &ssa.Symbol{Name: name, Kind: ssa.GlobalSymbol, Type: first.t, Bits: first.bits})}
	g.fail(first.fault)
	return g
}

// LookupGlobal returns the global with the given name, and whether there is one.
func (m *Module) LookupGlobal(name string) (Global, bool) {
	s, ok := m.lookup(name, ssa.GlobalSymbol)
	return Global{s}, ok
}

// ReadOnly makes g a constant, and returns g.
func (g Global) ReadOnly() Global {
	g.core().ReadOnly = true
	return g
}

// From sets the module and the name under which WebAssembly imports g, like [Func.From].
func (g Global) From(module, name string) Global {
	Func(g).From(module, name)
	return g
}

// A Tag identifies a kind of exception, and gives the types of the values that it carries.
type Tag struct{ symbol }

// NewTag declares a tag whose exceptions carry values of the given types.
func (m *Module) NewTag(linkage Linkage, name string, payload ...Type) Tag {
	return Tag{m.add(linkage, &ssa.Symbol{Name: name, Kind: ssa.TagSymbol, Signature: ssa.Signature{Params: coreTypes(payload)}})}
}

// LookupTag returns the tag with the given name, and whether there is one.
func (m *Module) LookupTag(name string) (Tag, bool) {
	s, ok := m.lookup(name, ssa.TagSymbol)
	return Tag{s}, ok
}

// From sets the module and the name under which WebAssembly imports t, like [Func.From].
func (t Tag) From(module, name string) Tag {
	Func(t).From(module, name)
	return t
}
