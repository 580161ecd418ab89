package tamarack

import (
	"context"
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// A Func is a function in a store. For typed calls, see [Func0].
type Func struct {
	name  store.FuncName
	def   *canon.Type
	entry fiber.SlotEntry // for CallRaw
}

func newFunc(f *store.Func) *Func {
	return funcNamed(store.FuncName{Instance: f.Instance, Index: f.Index}, f.Type)
}

func funcNamed(name store.FuncName, def *canon.Type) *Func {
	f := &Func{name: name, def: def}
	f.entry.Init(&f.name, (*longWay)(f))
	return f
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

// Instance returns the instance that defines the function or, for a host function, has imported it.
// It is nil for one from [Store.NewFunc].
func (f *Func) Instance() *Instance {
	in, _ := f.name.Instance.Owner.(*Instance)
	return in
}

// Index returns the function's index in the module of [Func.Instance].
func (f *Func) Index() uint32 { return f.name.Index }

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
