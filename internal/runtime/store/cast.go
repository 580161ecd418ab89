package store

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// Matches is Store.Matches for a type of the instance's module.
func (in *Instance) Matches(ref uint32, t wasm.ValType) bool {
	return in.Store.Matches(ref, canon.Resolve(in.Module.Canon, t))
}

// Matches reports whether ref, which is of t's hierarchy, has the type t.
func (s *Store) Matches(ref uint32, t canon.ValType) bool {
	switch {
	case ref == 0:
		return t.Nullable()
	case t.Def != nil && t.Def.Kind == wasm.FuncKind:
		return s.Type(s.Record(ref).Type).Def.IsSubtypeOf(t.Def)
	case t.Def != nil:
		if ref&layout.I31Tag != 0 {
			return false
		}
		def := s.TypeOf(ref).Def
		return def != nil && def.IsSubtypeOf(t.Def)
	}
	switch heap := t.Heap(); heap {
	case wasm.HeapAny, wasm.HeapExtern, wasm.HeapFunc, wasm.HeapExn:
		return true
	case wasm.HeapI31, wasm.HeapEq, wasm.HeapStruct, wasm.HeapArray:
		if ref&layout.I31Tag != 0 {
			return heap == wasm.HeapI31 || heap == wasm.HeapEq
		}
		def := s.TypeOf(ref).Def
		return def != nil && (heap == wasm.HeapEq || heap == def.Heap())
	}
	return false
}
