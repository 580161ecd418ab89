package engine

import (
	"context"

	"github.com/tamarack/tamarack/internal/compiler/lower"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/runtime/native/code"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A Module is a module with its code, ready for a store.
type Module struct {
	Linkable *store.Module
	Binary   []byte // the module in the binary format

	settings *Settings
	cached   chan struct{} // if not nil, closed once the background has written the cache
}

func (s *Settings) newModule(binary []byte, valid *validate.Module, compiled store.Code) *Module {
	linkable := store.NewModule(valid, s.compilerOptions(nil).Layout(valid), compiled)
	linkable.IsNative = s.Native
	linkable.Listened = string(s.Semantics.Listen)
	if s.Native {
		// If table 0 can never change, native code calls through tables of its own, and instances leave it empty.
		linkable.HiddenTable = lower.FixedTable(valid)
	}
	return &Module{Linkable: linkable, Binary: binary, settings: s}
}

// Wait returns once every function is compiled, and the code is in the cache if there is one.
func (m *Module) Wait(ctx context.Context) error {
	if native, ok := m.Linkable.Code.(*code.Code); ok {
		if err := native.Wait(ctx); err != nil {
			return err
		}
	}
	if m.cached == nil {
		return nil
	}
	select {
	case <-m.cached:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
