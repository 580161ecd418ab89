package tamarack

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// A HostFunc is a Go function that guests can call. It belongs to no store, and
// runs on the goroutine that called the guest. For the typed forms, see [HostFunc0].
//
// Returning an error that wraps an [*Exception] of the caller's store throws it.
// Any other error ends the guest, which cannot catch it.
type HostFunc struct {
	seal
	err error // reported when the function is linked
}

type seal = store.Seal

func (f *HostFunc) inner() *store.HostFunc { return store.Unseal(&f.seal) }

// NewHostFunc makes a host function of any function type, which takes and returns
// values as the package's documentation lists them.
func NewHostFunc(t DefType, body func(c *Caller, args []any) (results []any, err error)) *HostFunc {
	return newHostFunc(t, func(c *store.Caller, slots []uint64) error {
		// After Begin, another goroutine that has kept c may collect, which would move the arguments.
		args := lift(c.Store(), t.def.Params, slots)
		c.Begin()
		results, err := body((*Caller)(c), args)
		if err != nil {
			return err
		}
		c.Finish()
		// Lowering may collect, and the arguments' slots may be roots until the end.
		lowered := make([]uint64, store.Slots(t.def.Results))
		if err := lower(c.Store(), "result", t.def.Results, results, lowered); err != nil {
			return fmt.Errorf("host function %v: %w", t, err)
		}
		copy(slots, lowered)
		return nil
	})
}

func newScalarHostFunc(t DefType, body store.ScalarHost) *HostFunc {
	results := len(t.def.Results)
	f := newHostFunc(t, func(c *store.Caller, slots []uint64) error {
		c.Begin()
		result, err := body(c, slots)
		if results != 0 {
			slots[0] = result
		}
		return err
	})
	f.inner().Scalar = body
	return f
}

func newHostFunc(t DefType, host store.Host) *HostFunc {
	f := &HostFunc{err: t.check(wasm.FuncKind)}
	*f.inner() = store.HostFunc{Type: t.def, Host: host}
	return f
}

// Type implements [Extern].
func (f *HostFunc) Type() ExternType { return externType(f.inner().ExternType()) }

func (f *HostFunc) resolve(*store.Store) (store.Extern, error) {
	if f == nil || f.inner().Host == nil {
		return nil, errNoExtern
	}
	return f.inner(), f.err
}
