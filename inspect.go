package tamarack

import (
	"context"
	"errors"
	"fmt"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

// These methods reach what an instance has, whether or not its module exports it.

// MainMemory returns the memory that is exported as "memory", or else the first, or nil if there is none.
func (in *Instance) MainMemory() *Memory {
	inner := in.inner
	if len(inner.Memories) == 0 {
		return nil
	}
	return &Memory{inner: inner.Memories[inner.Module.MainMemory], via: inner}
}

// NumGlobals returns how many globals the instance has, with those that it imports.
func (in *Instance) NumGlobals() int { return len(in.inner.Globals) }

// InspectGlobal returns the global with an index, or nil if there is none. It can be read, but
// neither set nor imported.
func (in *Instance) InspectGlobal(index int) *Global {
	if index < 0 || index >= in.NumGlobals() {
		return nil
	}
	return &Global{inner: in.inner.Globals[index], via: in.inner, isPrivate: true}
}

// TableFunc returns the function that call_indirect would find at an element of a table, or nil
// if that is null. This is how a function pointer of C or Rust is called, with table 0. An element
// beyond the end is a [*Trap].
func (in *Instance) TableFunc(ctx context.Context, table uint32, element uint64) (*Func, error) {
	inner := in.inner
	switch {
	case uint64(table) >= uint64(len(inner.Tables)) || store.Traced(inner.Tables[table].Elem):
		return nil, fmt.Errorf("the instance has no table %d of functions", table)
	case table == 0 && inner.Module.HiddenTable != nil && in.Store().engine.config.Fuel != 0:
		// Such functions are compiled to take over their caller's fuel.
		return nil, errors.New("where fuel is metered, the module must export a table for Go to call its functions")
	}
	return enterVia(ctx, inner.Store, inner, func() (*Func, error) {
		found, err := inner.TableFunc(table, element)
		if found == nil {
			return nil, err
		}
		f := newFunc(found)
		f.name.Via = inner
		return f, nil
	})
}
