package store

import "github.com/tamarack/tamarack/internal/format/wasm"

// Imports are what one module imports. Those that are Portable never change.
type Imports struct {
	funcs, others []Extern
	// unfit is the first import that is not a host function of just the declared
	// type. Without one, all instances of the module start out alike.
	unfit *wasm.Import
	// held are instances of other stores, until the importer takes them over; see hold.go.
	held   []*Instance
	isTied bool // some have been held
}

// NewImports takes m's imports in order. The caller has checked that each matches,
// and belongs to no store but the one in which they are used.
func NewImports(m *Module, externs []Extern) *Imports {
	im := &Imports{funcs: make([]Extern, 0, m.Imported[wasm.ExternFunc])}
	for i, extern := range externs {
		host, ok := extern.(*HostFunc)
		if im.unfit == nil && (!ok || host.Type != m.Canon[m.FuncTypes[len(im.funcs)]]) {
			im.unfit = &m.Imports[i]
		}
		if m.Imports[i].Kind == wasm.ExternFunc {
			im.funcs = append(im.funcs, extern)
		} else {
			im.others = append(im.others, extern)
		}
	}
	return im
}

// Portable reports whether the imports suit any store.
func (im *Imports) Portable() bool { return im.unfit == nil && !im.isTied }

// function returns nil for a function that is not imported.
func (im *Imports) function(index uint32) Extern {
	if index < uint32(len(im.funcs)) {
		return im.funcs[index]
	}
	return nil
}
