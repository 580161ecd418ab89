package ir

import (
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A Linkage says who defines a symbol, and who sees it.
type Linkage uint8

// The linkages.
const (
	Local  = Linkage(ssa.Local)    // defined here, and seen only here
	Export = Linkage(ssa.Exported) // also seen by the host, or by other objects
	Import = Linkage(ssa.Imported) // defined by those
)

// A symbol is what Func, Data, Global and Tag have in common.
type symbol struct {
	module *Module
	index  uint32
}

func (m *Module) add(linkage Linkage, s *ssa.Symbol) symbol {
	added := symbol{m, m.core().Add(s)}
	m.admit(added.index, s)
	if s.Linkage = ssa.Linkage(min(linkage, Import)); linkage > Import {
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

// core gives the zero symbol something to change to no effect.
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

// LookupFunc returns the function that has a name, such as one that was parsed.
func (m *Module) LookupFunc(name string) (Func, bool) {
	s, ok := m.lookup(name, ssa.FuncSymbol)
	return Func{s}, ok
}

// From sets the names under which wasm imports f, in place of "env" and its own.
func (f Func) From(module, name string) Func {
	f.core().Origin = &[2]string{module, name}
	return f
}

// Data is named memory that lasts as long as the program.
type Data struct{ symbol }

// NewData declares data that starts with the given items. An import has none.
func (m *Module) NewData(linkage Linkage, name string, items ...Item) Data {
	return Data{m.add(linkage, &ssa.Symbol{Name: name, Kind: ssa.DataSymbol})}.Append(items...)
}

// LookupData is as [Module.LookupFunc].
func (m *Module) LookupData(name string) (Data, bool) {
	s, ok := m.lookup(name, ssa.DataSymbol)
	return Data{s}, ok
}

// Append adds items, which may thus point to data that was declared later.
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

// Align makes d's address a multiple of a power of two, up to 65,536.
func (d Data) Align(bytes uint32) Data {
	d.core().Align = bytes
	return d
}

// ReadOnly promises that d is never written. A native program holds it to that.
func (d Data) ReadOnly() Data {
	d.core().ReadOnly = true
	return d
}

// A Global is a variable that has no address: in wasm a global, and in a native
// object a variable of C's.
type Global struct{ symbol }

// NewGlobal declares a global with a first value. Of an import's, only the type counts.
func (m *Module) NewGlobal(linkage Linkage, name string, first Const) Global {
	g := Global{m.add(linkage, &ssa.Symbol{Name: name, Kind: ssa.GlobalSymbol, Type: first.t, Bits: first.bits})}
	g.fail(first.fault)
	return g
}

// LookupGlobal is as [Module.LookupFunc].
func (m *Module) LookupGlobal(name string) (Global, bool) {
	s, ok := m.lookup(name, ssa.GlobalSymbol)
	return Global{s}, ok
}

// ReadOnly makes g constant.
func (g Global) ReadOnly() Global {
	g.core().ReadOnly = true
	return g
}

// From is as [Func.From].
func (g Global) From(module, name string) Global {
	Func(g).From(module, name)
	return g
}

// A Tag is a kind of exception.
type Tag struct{ symbol }

// NewTag declares a tag whose exceptions carry values of the given types.
func (m *Module) NewTag(linkage Linkage, name string, payload ...Type) Tag {
	return Tag{m.add(linkage, &ssa.Symbol{Name: name, Kind: ssa.TagSymbol, Signature: ssa.Signature{Params: coreTypes(payload)}})}
}

// LookupTag is as [Module.LookupFunc].
func (m *Module) LookupTag(name string) (Tag, bool) {
	s, ok := m.lookup(name, ssa.TagSymbol)
	return Tag{s}, ok
}

// From is as [Func.From].
func (t Tag) From(module, name string) Tag {
	Func(t).From(module, name)
	return t
}
