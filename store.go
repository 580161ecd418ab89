package tamarack

import (
	"context"
	"errors"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A Store holds instances that may be linked to each other, and the heap that
// they share. It closes with the last of its instances. What the host makes in it lasts
// until then, except heap objects, which are collected. A store that is never closed
// is freed once it is unreachable.
//
// Any goroutine may use a store, but only one call at a time; see [ErrBusy] and [Config.Concurrent].
type Store struct {
	engine  *Engine
	inner   *store.Store // points to storage
	data    attachments
	proxies proxies

	storage store.Store
}

// NewStore returns an empty store with the engine's limits.
func (e *Engine) NewStore() *Store { return e.newStore(e.config.Limits) }

// NewStoreWith returns an empty store with limits of its own. Those that are zero
// are the engine's.
func (e *Engine) NewStoreWith(limits Limits) (*Store, error) {
	limits = limits.or(e.config.Limits)
	if err := limits.check(); err != nil {
		return nil, err
	}
	return e.newStore(limits), nil
}

func (e *Engine) newStore(limits Limits) *Store {
	s := &Store{engine: e}
	s.inner = &s.storage
	s.inner.Init(store.Config{
		NewMachine:   e.newMachine,
		Limits:       store.Limits(limits),
		Instances:    e.instances,
		Checked:      e.config.Checked,
		Concurrent:   e.config.Concurrent,
		IgnoreCancel: e.config.IgnoreCancel,
		Stress:       e.config.GCStress,
		WrapPanic:    wrapPanic,
		Sampler:      &e.sampler,
	})
	s.inner.Owner = s
	*s.inner.Fuel = fuelCount(e.config.Fuel)
	return s
}

// Limits returns the store's limits, with the defaults filled in.
func (s *Store) Limits() Limits { return Limits(s.inner.Limits) }

// Engine returns the engine that made the store.
func (s *Store) Engine() *Engine { return s.engine }

// Instantiate links a module to its imports, initializes its tables and memories,
// and runs its start function. Where several sets define a name, the last one
// counts. A nil set is empty. Imports that are missing or do not fit are reported
// together, in a [*LinkError].
func (s *Store) Instantiate(ctx context.Context, m *Module, imports ...*Imports) (*Instance, error) {
	return s.link(ctx, m, imports, func(linked *store.Imports) (*Instance, error) {
		plan := s.engine.memoryPlan(memoryOptionsOf(imports))
		listening := listeningOf(imports)
		variant := m.variantFor(plan, linked)
		variant.Listened = listening.functions
		compiled, err := m.code(s.inner.Heeded(ctx), variant)
		if err != nil {
			return nil, err
		}
		inner, err := s.inner.Instantiate(compiled.Linkable, linked, plan)
		if err != nil {
			return nil, err
		}
		inner.Listener = listening.listener
		return newInstance(inner, imports).start(ctx)
	})
}

// link enters the store, and gives m's imports to a function that makes its instance.
func (s *Store) link(ctx context.Context, m *Module, imports []*Imports, create func(*store.Imports) (*Instance, error)) (*Instance, error) {
	if m.engine != s.engine {
		return nil, errors.New("the module and the store come from different engines")
	}
	return enter(ctx, s.inner, func() (*Instance, error) {
		linked, err := m.link(s, imports)
		if err != nil {
			return nil, err
		}
		defer linked.Drop()
		if err := s.inner.ContextErr(ctx); err != nil {
			return nil, err
		}
		return create(linked)
	})
}

// inOwnStore makes an instance in a new store, which closes with it.
func (e *Engine) inOwnStore(create func(*Store) (*Instance, error)) (in *Instance, err error) {
	s := e.NewStore()
	defer func() {
		if in == nil {
			s.inner.Close()
		}
	}()
	return create(s)
}

// Collect frees the store's unreachable objects now, lets go of the Go values
// that only they held, and returns the bytes that the others take.
func (s *Store) Collect(ctx context.Context) (live uint64, err error) {
	return enter(ctx, s.inner, func() (uint64, error) {
		s.inner.Heap.Collect()
		used, _ := s.inner.Heap.Stats()
		return used, nil
	})
}

// Close frees all that the store holds, after which using any of it fails with
// [ErrClosed]. If a call is running, Close does not wait: the guest is stopped,
// and the store is freed when that call returns. Close may be called again, and
// always returns nil.
func (s *Store) Close() error {
	s.inner.Close()
	return nil
}

// Closed returns a channel that is closed with the store.
func (s *Store) Closed() <-chan struct{} { return s.inner.Closed(nil) }

// enter runs work as a call into s, and converts its error.
func enter[T any](ctx context.Context, s *store.Store, work func() (T, error)) (T, error) {
	return enterVia(ctx, s, nil, work)
}

// enterVia is enter for the use of an export, which fails once via is closed.
func enterVia[T any](ctx context.Context, s *store.Store, via *store.Instance, work func() (T, error)) (result T, err error) {
	level, err := s.Enter(ctx, via)
	if err != nil {
		return result, publicError(err)
	}
	defer level.Leave()
	result, err = work()
	return result, publicError(err)
}

// do is enter for work without a result.
func do(ctx context.Context, s *store.Store, work func() error) error {
	return doVia(ctx, s, nil, work)
}

// doVia is enterVia for work without a result.
func doVia(ctx context.Context, s *store.Store, via *store.Instance, work func() error) error {
	_, err := enterVia(ctx, s, via, func() (struct{}, error) { return struct{}{}, work() })
	return err
}
