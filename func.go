package tamarack

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// A Func is a function in a store. For typed calls, see [Func0].
type Func struct {
	name store.FuncName
	def  *canon.Type
}

func newFunc(f *store.Func) *Func {
	return &Func{store.FuncName{Instance: f.Instance, Index: f.Index}, f.Type}
}

// NewFunc puts a host function in the store, so that it can be a funcref.
func (s *Store) NewFunc(ctx context.Context, host *HostFunc) (*Func, error) {
	return enter(ctx, s.inner, func() (*Func, error) {
		if _, err := host.resolve(s.inner); err != nil {
			return nil, fmt.Errorf("host function: %w", err)
		}
		return newFunc(s.inner.NewFunc(host.inner())), nil
	})
}

// Type implements [Extern].
func (f *Func) Type() ExternType { return ExternType{Kind: wasm.ExternFunc, Func: DefType{f.def}} }

func (f *Func) resolve(s *store.Store) (store.Extern, error) {
	if f == nil || f.def == nil {
		return nil, errNoExtern
	}
	if f.store() != s {
		return nil, errOtherStore
	}
	if f.name.Via.Closed() {
		return nil, ErrClosed
	}
	return f.name.Func()
}

func (f *Func) refIn(s *store.Store) (uint32, error) {
	if f == nil {
		return 0, nil
	}
	if _, err := f.resolve(s); err != nil {
		return 0, err
	}
	inner, err := f.name.Func()
	if err != nil {
		return 0, err
	}
	return inner.Ref, nil
}

func (f *Func) store() *store.Store { return f.name.Instance.Store }

// Call calls the function with values as the package's documentation lists them.
// If the guest does not return, the error is a [*Trap], an [*Exception], an
// [*ExitError] or a [*StopError]. A panic in a host function goes on to Call's
// caller as a [*PanicError]. None of these harms the store.
func (f *Func) Call(ctx context.Context, args ...any) ([]any, error) {
	return enterVia(ctx, f.store(), f.name.Via, func() ([]any, error) {
		inner, err := f.name.Func()
		if err != nil {
			return nil, err
		}
		slots := make([]uint64, max(inner.ParamSlots, inner.ResultSlots))
		if err := lower(f.store(), "argument", f.def.Params, args, slots); err != nil {
			return nil, err
		}
		if err := inner.Call(slots); err != nil {
			return nil, err
		}
		return lift(f.store(), f.def.Results, slots), nil
	})
}

// CallRaw is Call without allocation, for a function that has no references in
// its type. Each value takes one slot, which holds its bits, except that a v128
// takes two, lower half first. The results overwrite the arguments, and slots
// must have room for whichever take more.
func (f *Func) CallRaw(ctx context.Context, slots []uint64) error {
	level, err := f.store().Enter(ctx, f.name.Via)
	if err != nil {
		return publicError(err)
	}
	defer level.Leave()
	if err := checkRaw(f.def); err != nil {
		return err
	}
	inner, err := f.name.Func()
	if err != nil {
		return err
	}
	if need := max(inner.ParamSlots, inner.ResultSlots); len(slots) < need {
		return fmt.Errorf("calling %v takes %d slots, but got %d", f.def, need, len(slots))
	}
	narrow(f.def.Params, slots)
	return publicError(inner.Call(slots))
}

// checkRaw refuses a type whose slots would let Go forge or keep a reference.
func checkRaw(t *canon.Type) error {
	if slices.ContainsFunc(t.Params, canon.ValType.IsRef) || slices.ContainsFunc(t.Results, canon.ValType.IsRef) {
		return fmt.Errorf("raw slots cannot hold the references in %v", t)
	}
	return nil
}

// narrow clears the upper half of each slot that holds 32 bits. Compiled code
// relies on that to keep addresses within a memory.
func narrow(types []canon.ValType, slots []uint64) {
	slot := 0
	for i := range types {
		switch types[i].ValType {
		case wasm.I32, wasm.F32:
			slots[slot] &= math.MaxUint32
		case wasm.V128:
			slot++
		}
		slot++
	}
}
