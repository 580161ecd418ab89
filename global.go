package tamarack

import (
	"context"
	"fmt"

	"github.com/tamarack/tamarack/internal/store"
)

// A Global is a global variable in a store.
type Global struct{ inner *store.Global }

// NewGlobal makes a global that holds value.
func (s *Store) NewGlobal(ctx context.Context, t ValType, mutable bool, value any) (*Global, error) {
	return enter(ctx, s.inner, func() (*Global, error) {
		if err := t.checkValue(); err != nil {
			return nil, err
		}
		slots, err := lowerValue(s.inner, t.inner, value)
		if err != nil {
			return nil, err
		}
		g := s.inner.NewGlobal(t.inner, mutable)
		*g.Cell = slots
		return &Global{g}, nil
	})
}

// Type implements [Extern].
func (g *Global) Type() ExternType { return externType(g.inner.ExternType()) }

func (g *Global) resolve(s *store.Store) (store.Extern, error) {
	if g == nil || g.inner == nil {
		return nil, errNoExtern
	}
	return importInto(s, g.inner)
}

// Get returns the global's value.
func (g *Global) Get(ctx context.Context) (any, error) {
	return enter(ctx, g.inner.Store, func() (any, error) {
		return liftValue(g.inner.Store, g.inner.Type, g.inner.Cell[:]), nil
	})
}

// Set changes a mutable global.
func (g *Global) Set(ctx context.Context, value any) error {
	return do(ctx, g.inner.Store, func() error {
		if !g.inner.Mutable {
			return fmt.Errorf("cannot set %v: it is immutable", g.Type())
		}
		slots, err := lowerValue(g.inner.Store, g.inner.Type, value)
		if err == nil {
			*g.inner.Cell = slots
		}
		return err
	})
}
