package tamarack

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// A Global is a global variable in a store.
type Global struct {
	inner     *store.Global
	via       *store.Instance           // that exports it, or nil
	isPrivate bool                      // its module does not export it, so code may rely on Go not changing it
	pinned    atomic.Pointer[[2]uint64] // its cell, once Bits or SetBits has asked for that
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
	if g.isPrivate {
		return nil, errors.New("its module does not export it")
	}
	return importInto(s, g.inner, g.via)
}

// Get returns the global's value. For an immutable one that is not a call into the
// store, and may be done at any time.
func (g *Global) Get(ctx context.Context) (any, error) {
	if !g.inner.Mutable && !g.isPrivate {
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
		if err := g.checkSettable(); err != nil {
			return err
		}
		slots, err := lowerValue(g.inner.Store, g.inner.Type, value)
		if err == nil {
			*g.inner.Cell = slots
		}
		return err
	})
}

func (g *Global) checkSettable() error {
	switch {
	case !g.inner.Mutable:
		return fmt.Errorf("cannot set %v: it is immutable", g.Type())
	case g.isPrivate:
		return fmt.Errorf("cannot set %v: its module does not export it", g.Type())
	}
	return nil
}

// Bits returns the bits of an i32, i64, f32 or f64. It is not a call into the store, and may be done
// at any time, even after Close. A guest that is running meanwhile may keep its changes to itself
// until it calls the host or returns.
func (g *Global) Bits() (uint64, error) {
	cell, err := g.cell()
	if err != nil {
		return 0, err
	}
	return cell[0], nil
}

// SetBits changes a mutable global whose value Bits returns. Like that, it is not a call into the store.
func (g *Global) SetBits(bits uint64) error {
	cell, err := g.cell()
	if err != nil {
		return err
	}
	if err := g.checkSettable(); err != nil {
		return err
	}
	value := [...]uint64{bits}
	store.Narrow([]canon.ValType{g.inner.Type}, value[:])
	cell[0] = value[0]
	return nil
}

func (g *Global) cell() (*[2]uint64, error) {
	if pinned := g.pinned.Load(); pinned != nil {
		return pinned, nil
	}
	return g.pin()
}

func (g *Global) pin() (*[2]uint64, error) {
	t := g.inner.Type
	if t.IsRef() || t.ValType == wasm.V128 {
		return nil, fmt.Errorf("%v does not hold a number", g.Type())
	}
	cell := &g.inner.First
	if g.inner.Mutable {
		cell = g.inner.Pin()
	}
	g.pinned.Store(cell)
	return cell, nil
}
