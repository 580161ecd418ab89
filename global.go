package tamarack

import (
	"context"
	"fmt"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A Global is a global variable in a store.
type Global struct {
	inner *store.Global
	via   *store.Instance // that exports it, or nil
}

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
		g := s.inner.NewGlobal(t.inner, mutable, slots)
		if !mutable && t.inner.IsRef() {
			keepConstantRef(g)
		}
		return &Global{inner: g}, nil
	})
}

// keepConstantRef converts the value of an immutable global inside its store, so that
// Get need not enter that.
func keepConstantRef(g *store.Global) {
	value := liftRef(g.Store, g.Type, uint32(g.Cell[0]))
	g.Lifted.Store(&value)
}

// Type implements [Extern].
func (g *Global) Type() ExternType { return externType(g.inner.ExternType()) }

func (g *Global) resolve(s *store.Store) (store.Extern, error) {
	if g == nil || g.inner == nil {
		return nil, errNoExtern
	}
	return importInto(s, g.inner, g.via)
}

// Get returns the global's value. For an immutable one that is not a call into the
// store, and may be done at any time.
func (g *Global) Get(ctx context.Context) (any, error) {
	if !g.inner.Mutable {
		return g.constant()
	}
	return enterVia(ctx, g.inner.Store, g.via, func() (any, error) {
		return liftValue(g.inner.Store, g.inner.Type, g.inner.Cell[:]), nil
	})
}

func (g *Global) constant() (any, error) {
	lifted := g.inner.Lifted.Load() // first, since it is cleared only after closing
	switch {
	case g.inner.Store.Closing() || g.via.Closed():
		return nil, ErrClosed
	case g.inner.Type.IsRef():
		return *lifted, nil
	}
	return liftValue(g.inner.Store, g.inner.Type, g.inner.First[:]), nil
}

// Set changes a mutable global.
func (g *Global) Set(ctx context.Context, value any) error {
	return doVia(ctx, g.inner.Store, g.via, func() error {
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
