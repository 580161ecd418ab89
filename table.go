package tamarack

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// A Table is a table of references in a store.
type Table struct {
	inner *store.Table
	via   *store.Instance // that exports it, or nil
}

// NewTable makes a table that is filled with value.
func (s *Store) NewTable(ctx context.Context, elem ValType, limits wasm.Limits, value any) (*Table, error) {
	if !elem.inner.IsRef() {
		return nil, fmt.Errorf("a table holds references, not %v", elem)
	}
	if err := cmp.Or(checkMax(limits), validate.TableLimits(limits)); err != nil {
		return nil, err
	}
	return enter(ctx, s.inner, func() (*Table, error) {
		slots, err := lowerValue(s.inner, elem.inner, value)
		if err != nil {
			return nil, err
		}
		table, err := s.inner.NewTable(limits, elem.inner, uint32(slots[0]))
		if err != nil {
			return nil, err
		}
		return &Table{inner: table}, nil
	})
}

// Type implements [Extern].
func (t *Table) Type() ExternType {
	return ExternType{Kind: wasm.ExternTable, Limits: t.inner.Limits, Value: ValType{t.inner.Elem}}
}

func (t *Table) resolve(s *store.Store) (store.Extern, error) {
	if t == nil || t.inner == nil {
		return nil, errNoExtern
	}
	return importInto(s, t.inner, t.via)
}

// Len returns the number of elements.
func (t *Table) Len(ctx context.Context) (uint64, error) {
	return enterVia(ctx, t.inner.Store, t.via, func() (uint64, error) { return uint64(len(t.inner.Elems)), nil })
}

// Get returns element i.
func (t *Table) Get(ctx context.Context, i uint64) (any, error) {
	return enterVia(ctx, t.inner.Store, t.via, func() (any, error) {
		ref, err := t.inner.Get(i)
		return liftRef(t.inner.Store, t.inner.Elem, ref), err
	})
}

// Set changes element i.
func (t *Table) Set(ctx context.Context, i uint64, value any) error {
	return doVia(ctx, t.inner.Store, t.via, func() error {
		slots, err := lowerValue(t.inner.Store, t.inner.Elem, value)
		if err != nil {
			return err
		}
		return t.inner.Set(i, uint32(slots[0]))
	})
}

// Grow appends delta copies of value, and returns the old length. If the table
// cannot grow so far, the error wraps [ErrOutOfMemory].
func (t *Table) Grow(ctx context.Context, delta uint64, value any) (uint64, error) {
	return enterVia(ctx, t.inner.Store, t.via, func() (uint64, error) {
		slots, err := lowerValue(t.inner.Store, t.inner.Elem, value)
		if err != nil {
			return 0, err
		}
		old, err := t.inner.Grow(delta, uint32(slots[0]))
		if err != nil {
			return 0, fmt.Errorf("%v cannot grow from %d elements by %d: %w", t.Type(), old, delta, err)
		}
		return old, nil
	})
}
