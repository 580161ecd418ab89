package tamarack

import (
	"bytes"
	"context"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/engine"
	"github.com/tamarack/tamarack/internal/format/debuginfo"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A Module is a compiled module. It is safe for concurrent use. Its code is
// freed once it and its instances are unreachable.
type Module struct {
	engine      *Engine
	compiled    *engine.Module
	inner       *store.Module // compiled.Linkable
	variants    variants
	importTypes []store.ExternType
	lastLink    atomic.Pointer[linkage]
	exports     map[string]*wasm.Export
	// constantRefs are the immutable globals of reference type that the module defines and exports.
	constantRefs []uint32
	symbols      *debuginfo.Table
	names        Names
}

// An Import is something that a module needs.
type Import struct {
	Module, Name string
	Type         ExternType
}

// An Export is something that a module's instances offer.
type Export struct {
	Name string
	Type ExternType
}

// A CustomSection is data in a module that does not affect how it runs.
type CustomSection struct {
	Name  string
	Bytes []byte
}

func (e *Engine) newModule(compiled *engine.Module, variant engine.Variant) *Module {
	valid := compiled.Linkable.Module
	m := &Module{
		engine:      e,
		compiled:    compiled,
		inner:       compiled.Linkable,
		importTypes: make([]store.ExternType, len(valid.Imports)),
		exports:     make(map[string]*wasm.Export, len(valid.Exports)),
		symbols:     debuginfo.New(valid.Module, compiled.Binary),
		names:       Names{module: valid},
	}
	m.inner.Owner = m
	m.variants.first = variant
	var seen [len(valid.Imported)]uint32
	for i := range valid.Imports {
		kind := valid.Imports[i].Kind
		m.importTypes[i] = m.inner.ExternType(kind, seen[kind])
		seen[kind]++
	}
	for i := range valid.Exports {
		export := &valid.Exports[i]
		m.exports[export.Name] = export
		if isConstantRef(valid, export) {
			m.constantRefs = append(m.constantRefs, export.Index)
		}
	}
	return m
}

func isConstantRef(m *validate.Module, export *wasm.Export) bool {
	if export.Kind != wasm.ExternGlobal || export.Index < m.Imported[wasm.ExternGlobal] {
		return false
	}
	t := &m.GlobalTypes[export.Index]
	return !t.Mutable && t.Type.IsRef()
}

// Engine returns the engine that compiled the module.
func (m *Module) Engine() *Engine { return m.engine }

// Name returns the name that the module gives itself, if any, made safe to print.
func (m *Module) Name() string { return debuginfo.Printable(m.names.Module()) }

// HasStart reports whether the module has a start function, which runs when it is instantiated.
func (m *Module) HasStart() bool { return m.inner.HasStart }

// Imports lists the module's imports in order.
func (m *Module) Imports() []Import {
	imports := make([]Import, len(m.importTypes))
	for i, t := range m.importTypes {
		imports[i] = Import{m.inner.Imports[i].Module, m.inner.Imports[i].Name, externType(t)}
	}
	return imports
}

// Exports lists the module's exports in order.
func (m *Module) Exports() []Export {
	exports := make([]Export, len(m.inner.Exports))
	for i, export := range m.inner.Exports {
		exports[i] = Export{export.Name, externType(m.inner.ExternType(export.Kind, export.Index))}
	}
	return exports
}

// Types lists the types that the module defines, by index.
func (m *Module) Types() []DefType {
	types := make([]DefType, len(m.inner.Canon))
	for i, def := range m.inner.Canon {
		types[i] = DefType{def}
	}
	return types
}

// CustomSections returns copies of the module's custom sections, in order.
func (m *Module) CustomSections() []CustomSection {
	sections := make([]CustomSection, len(m.inner.Customs))
	for i, section := range m.inner.Customs {
		sections[i] = CustomSection{section.Name, bytes.Clone(section.Bytes)}
	}
	return sections
}

// Wait returns once all that [Config.Lazy] left to the background is done: every
// function is compiled, and the code is in the cache if there is one. A process that
// ends before that loses the work.
func (m *Module) Wait(ctx context.Context) error { return m.compiled.Wait(ctx) }

// Instantiate is [Store.Instantiate] in the store of what the module imports from other instances:
// functions, tables and tags, and what else [Extern] ties to a store. If there is none of that, it
// gets a new store, which the instance's Close closes.
func (m *Module) Instantiate(ctx context.Context, imports ...*Imports) (*Instance, error) {
	if home := m.homeAmong(imports); home != nil {
		return home.Instantiate(ctx, m, imports...)
	}
	return m.engine.inOwnStore(func(s *Store) (*Instance, error) { return s.Instantiate(ctx, m, imports...) })
}
