package tamarack

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"weak"

	"github.com/tamarack/tamarack/internal/store"
)

// A LinkError lists all imports of a module that cannot be satisfied.
type LinkError struct {
	Imports []BadImport
}

// A BadImport is an import that cannot be satisfied.
type BadImport struct {
	Import
	Given *ExternType // what has the import's name, if that is of the wrong type
	Err   error       // why what has its name cannot be used, if it is not the type
}

func (e *LinkError) Error() string {
	var b strings.Builder
	b.WriteString("cannot link the module:")
	for _, bad := range e.Imports {
		b.WriteString("\n\t" + bad.String())
	}
	return b.String()
}

// Unwrap returns each import's Err, where it has one.
func (e *LinkError) Unwrap() (errs []error) {
	for _, bad := range e.Imports {
		if bad.Err != nil {
			errs = append(errs, bad.Err)
		}
	}
	return errs
}

// String says in one line what is wrong.
func (b BadImport) String() string {
	name := fmt.Sprintf("%.200q %.200q", b.Module, b.Name)
	switch {
	case b.Err != nil:
		return fmt.Sprintf("unusable import %s: %v", name, b.Err)
	case b.Given == nil:
		return fmt.Sprintf("unknown import %s: expected %v", name, b.Type)
	}
	given := b.Given.String()
	if given == b.Type.String() {
		given += ", which is defined in another way or recursion group"
	}
	return fmt.Sprintf("incompatible import type for %s: expected %v, given %s", name, b.Type, given)
}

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
			if externs[i], err = extern.resolve(s); err == nil {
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
		return nil, &LinkError{bad}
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

// importInto returns extern if s may import it.
func importInto(s *store.Store, extern store.Extern) (store.Extern, error) {
	if home := extern.Home(); home != nil && home != s {
		return nil, errOtherStore
	}
	return extern, nil
}
