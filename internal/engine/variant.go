package engine

import (
	"context"

	"github.com/tamarack/tamarack/internal/compiler/translate"
)

// A Variant is a kind of code that some instances of a module need. All variants of one
// engine can be linked together. The zero Variant is the usual code.
type Variant struct {
	// Unguarded code can use memories that have no guard after them, and that may move.
	Unguarded bool
	// Listened are the functions that report their calls.
	Listened translate.FuncSet
}

// For returns the settings that give a variant.
func (s *Settings) For(v Variant) *Settings {
	changed := *s
	changed.Unguarded = v.Unguarded && s.Native // The interpreter can use any memory.
	changed.Semantics.Listen = v.Listened
	return &changed
}

// LazyFrom is the size of a module from which it pays to run it before it is wholly compiled.
const LazyFrom = 64 << 10

// Recompile returns m as other settings compile it. The two share their binary, if they can.
//
// An instance is waiting for that, so a large module is compiled lazily. With a cache it is not,
// since a process that ends soon would never fill that.
func (m *Module) Recompile(ctx context.Context, s *Settings) (*Module, error) {
	if s.usesCache() {
		return s.compileCached(ctx, m.Binary)
	}
	lazily := *s
	lazily.Lazy = s.Lazy || len(m.Binary) >= LazyFrom
	return lazily.compileOwned(ctx, m.Binary)
}
