package store

import (
	"github.com/tamarack/tamarack/internal/wasm"
	"github.com/tamarack/tamarack/internal/wasm/canon"
)

// A Global is a global variable.
type Global struct {
	Store   *Store
	Cell    *[2]uint64 // the value, in slots
	Type    canon.ValType
	Mutable bool
}

// NewGlobal returns a global that holds zero.
func (s *Store) NewGlobal(t canon.ValType, mutable bool) *Global {
	g := new(Global)
	s.initGlobal(g, t, mutable, new([2]uint64))
	return g
}

func (s *Store) initGlobal(g *Global, t canon.ValType, mutable bool, cell *[2]uint64) {
	*g = Global{Store: s, Cell: cell, Type: t, Mutable: mutable}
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
