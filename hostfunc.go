package tamarack

import (
	"cmp"
	"fmt"

	"github.com/tamarack/tamarack/internal/store"
	"github.com/tamarack/tamarack/wasm"
)

// A HostFunc is a Go function that guests can call. It belongs to no store, and
// runs on the goroutine that called the guest. For the typed forms, see [HostFunc0].
//
// Returning an error that wraps an [*Exception] of the caller's store throws it.
// Any other error ends the guest, which cannot catch it.
type HostFunc struct {
	inner store.HostFunc
	err   error // reported when the function is linked
}

// NewHostFunc makes a host function of any function type, which takes and returns
// values as the package's documentation lists them.
func NewHostFunc(t DefType, body func(c *Caller, args []any) (results []any, err error)) *HostFunc {
	return newHostFunc(t, func(c *store.Caller, slots []uint64) error {
		results, err := body((*Caller)(c), lift(c.Store(), t.def.Params, slots))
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

// NewRawHostFunc makes a host function whose values are in slots, as for
// [Func.CallRaw]. The slots are valid until it returns.
func NewRawHostFunc(t DefType, body func(c *Caller, slots []uint64) error) *HostFunc {
	def := t.inner()
	n := max(store.Slots(def.Params), store.Slots(def.Results))
	f := newHostFunc(t, func(c *store.Caller, slots []uint64) error {
		err := body((*Caller)(c), slots[:n:n])
		narrow(def.Results, slots)
		return err
	})
	f.err = cmp.Or(f.err, checkRaw(def))
	return f
}

func newScalarHostFunc(t DefType, body store.ScalarHost) *HostFunc {
	results := len(t.def.Results)
	f := newHostFunc(t, func(c *store.Caller, slots []uint64) error {
		result, err := body(c, slots)
		if results != 0 {
			slots[0] = result
		}
		return err
	})
	f.inner.Scalar = body
	return f
}

func newHostFunc(t DefType, host store.Host) *HostFunc {
	return &HostFunc{store.HostFunc{Type: t.def, Host: host}, t.check(wasm.FuncKind)}
}

// Type implements [Extern].
func (f *HostFunc) Type() ExternType { return externType(f.inner.ExternType()) }

func (f *HostFunc) resolve(*store.Store) (store.Extern, error) {
	if f == nil || f.inner.Host == nil {
		return nil, errNoExtern
	}
	return &f.inner, f.err
}
