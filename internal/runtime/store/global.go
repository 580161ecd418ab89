package store

import (
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// A Global is a global variable.
type Global struct {
	Store   *Store
	Cell    *[2]uint64 // the value, in slots
	Type    canon.ValType
	Mutable bool
	// First is what Cell held at first. It never changes, so any goroutine may read it.
	First [2]uint64
	// Lifted is the Go value of an immutable reference, if the public API has set one. A sweep
	// clears it once no open instance has the global, since it keeps its object alive.
	Lifted atomic.Pointer[any]

	last [2]uint64 // where Cell points once its context has gone to another instance
}

// NewGlobal returns a global that lasts as long as the store.
func (s *Store) NewGlobal(t canon.ValType, mutable bool, value [2]uint64) *Global {
	g := new(Global)
	s.initGlobal(g, t, mutable, &value)
	s.hostMade = append(s.hostMade, g)
	return g
}

func (s *Store) initGlobal(g *Global, t canon.ValType, mutable bool, cell *[2]uint64) {
	*g = Global{Store: s, Cell: cell, Type: t, Mutable: mutable, First: *cell}
	if Traced(t) {
		s.tracedGlobals = append(s.tracedGlobals, g)
	}
}

// ExternType implements Extern.
func (g *Global) ExternType() ExternType {
	return ExternType{Kind: wasm.ExternGlobal, Value: g.Type, Mutable: g.Mutable}
}

// Home implements Extern.
func (g *Global) Home() *Store { return g.Store }

// Pin returns the global's cell, which from now on stays its own even when the store is freed. Any
// goroutine may call it.
func (g *Global) Pin() *[2]uint64 {
	s := g.Store
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pinsGlobals = true
	return g.Cell
}

// Alias returns a global of s for a number whose cell is elsewhere, such as one that Pin has returned.
func (s *Store) Alias(t canon.ValType, mutable bool, cell *[2]uint64) *Global {
	g := &Global{Store: s, Cell: cell, Type: t, Mutable: mutable}
	if !mutable {
		g.First = *cell
	}
	return g
}
