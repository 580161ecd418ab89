package tamarack

import (
	"context"

	"github.com/tamarack/tamarack/internal/interp"
	"github.com/tamarack/tamarack/internal/store"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

// Backends returns the backends that can run here, fastest first.
func Backends() []Backend { return []Backend{Interpreter} }

func (e *Engine) compileCode(_ context.Context, m *validate.Module) (store.Code, error) {
	return interp.Compile(m), nil
}

func (e *Engine) newMachine(s *store.Store) store.Machine { return interp.NewMachine(s) }
