package tamarack

import (
	"errors"
	"slices"
	"weak"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

var (
	errOtherStore = errors.New("it belongs to another store")
	errNoExtern   = errors.New("it is nil, or was not made by this package")
)

// A linkage is the outcome of linking a module to host functions alone, which holds
// for every store. It is weak, since a host function may keep an instance alive.
type linkage struct {
	versions []uint64 // of the sets
	imports  weak.Pointer[store.Imports]
}

// link returns m's imports, inside s.
func (m *Module) link(s *store.Store, sets []*Imports) (*store.Imports, error) {
	unchanged := func(set *Imports, version uint64) bool { return set.currentVersion() == version }
	if last := m.lastLink.Load(); last != nil && slices.EqualFunc(sets, last.versions, unchanged) {
		if imports := last.imports.Value(); imports != nil {
			return imports, nil
		}
	}
	versions := make([]uint64, len(sets))
	for i, set := range sets {
		versions[i] = set.currentVersion()
	}
	externs, err := findImports(s, m, sets)
	if err != nil {
		return nil, err
	}
	imports := store.NewImports(m.inner, externs)
	if imports.Portable() {
		m.lastLink.Store(&linkage{versions, weak.Make(imports)})
	}
	return imports, nil
}

// findImports finds and checks m's imports, inside s.
func findImports(s *store.Store, m *Module, sets []*Imports) ([]store.Extern, error) {
	externs := make([]store.Extern, len(m.importTypes))
	var bad []BadImport
	for i, want := range m.importTypes {
		def := &m.inner.Imports[i]
		var given *ExternType
		var err error
		if extern := lookup(sets, def.Module, def.Name); extern != nil {
			externs[i], err = extern.resolve(s)
			if err == nil {
				have := externs[i].ExternType()
				if have.Matches(want) {
					continue
				}
				given = new(externType(have))
			}
		}
		bad = append(bad, BadImport{Import{def.Module, def.Name, externType(want)}, given, err})
	}
	if bad != nil {
		return nil, &LinkError{bad, advise(bad, sets)}
	}
	return externs, nil
}

func lookup(sets []*Imports, module, name string) Extern {
	for _, set := range slices.Backward(sets) {
		if extern := set.Lookup(module, name); extern != nil {
			return extern
		}
	}
	return nil
}

// importInto returns extern if s may import it. If it is an export, via is its instance.
func importInto(s *store.Store, extern store.Extern, via *store.Instance) (store.Extern, error) {
	if via.Closed() {
		return nil, ErrClosed
	}
	if home := extern.Home(); home != nil && home != s {
		return nil, errOtherStore
	}
	return extern, nil
}
