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

// knownLink returns m's imports if these sets gave only host functions last time, and have not changed.
func (m *Module) knownLink(sets []*Imports) *store.Imports {
	unchanged := func(set *Imports, version uint64) bool { return set.currentVersion() == version }
	last := m.lastLink.Load()
	if last == nil || !slices.EqualFunc(sets, last.versions, unchanged) {
		return nil
	}
	return last.imports.Value()
}

// link returns m's imports, inside s. The caller must Drop them.
func (m *Module) link(s *Store, sets []*Imports) (*store.Imports, error) {
	if known := m.knownLink(sets); known != nil {
		return known, nil
	}
	versions := make([]uint64, len(sets))
	for i, set := range sets {
		versions[i] = set.currentVersion()
	}
	importer := importer{store: s}
	externs, err := importer.findImports(m, sets)
	if err != nil {
		store.LetGo(importer.held)
		return nil, err
	}
	imports := store.NewImports(m.inner, externs)
	imports.Keep(importer.held)
	if imports.Portable() {
		m.lastLink.Store(&linkage{versions, weak.Make(imports)})
	}
	return imports, nil
}

// An importer links one instance, inside its store.
type importer struct {
	store *Store
	held  []*store.Instance // of other stores, whose functions it imports
}

// findImports finds and checks m's imports.
func (im *importer) findImports(m *Module, sets []*Imports) ([]store.Extern, error) {
	externs := make([]store.Extern, len(m.importTypes))
	var bad []BadImport
	for i, want := range m.importTypes {
		def := &m.inner.Imports[i]
		var given *ExternType
		var err error
		if extern := lookup(sets, def.Module, def.Name); extern != nil {
			externs[i], err = im.resolve(extern)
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

func (im *importer) resolve(extern Extern) (store.Extern, error) {
	inner, err := extern.resolve(im.store.inner)
	if err == errOtherStore {
		return im.adopt(extern)
	}
	return inner, err
}

// homeAmong returns the store that an instance with these imports must be in or had better be in, or nil.
func (m *Module) homeAmong(sets []*Imports) (home *Store) {
	if len(m.importTypes) == 0 || m.knownLink(sets) != nil {
		return nil
	}
	for i := range m.inner.Imports {
		def := &m.inner.Imports[i]
		inner, isBound := homeOf(lookup(sets, def.Module, def.Name))
		if inner == nil || inner.Closing() {
			continue
		}
		owner := inner.Owner.(*Store)
		switch {
		case owner.engine != m.engine:
		case isBound:
			return owner
		case home == nil:
			home = owner
		}
	}
	return home
}

// homeOf returns the store in which an extern is best used, or nil, and whether it can be used in no other.
func homeOf(extern Extern) (home *store.Store, isBound bool) {
	switch e := extern.(type) {
	case *Func:
		if e != nil && e.def != nil {
			return e.store(), false
		}
	case *Tag:
		if e != nil && e.inner != nil {
			return e.inner.Store, false
		}
	case *Table:
		if e != nil && e.inner != nil {
			return e.inner.Store, true
		}
	case *Memory:
		if e != nil && e.inner != nil {
			return e.inner.Home(), true
		}
	case *Global:
		if e != nil && e.inner != nil && e.inner.Type.IsRef() {
			return e.inner.Store, e.inner.Mutable
		}
	}
	return nil, false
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
