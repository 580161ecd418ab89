package tamarack

import (
	"context"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A Snapshot is the state of an instance between two calls: its memories, tables,
// globals, segments and heap objects. Any number of instances can start from it,
// each at the cost of a plain one. It is safe for concurrent use, and is freed by
// Close or some time after it becomes unreachable.
//
// All forks start with the same bytes, and so with any random seed or secret that
// the guest had by then.
type Snapshot struct{ inner *store.Snapshot }

// A SnapshotError refuses a snapshot or a fork. Its field What names the obstacle.
type SnapshotError = store.SnapshotError

// Snapshot captures the instance, which stays usable. It must be alone in its
// store, import nothing but host functions, and have no shared memory and no
// reference to a Go value; else the error is a [*SnapshotError]. The state of host
// functions is not captured, nor what a [Key] has attached.
func (in *Instance) Snapshot(ctx context.Context) (*Snapshot, error) {
	return enterVia(ctx, in.inner.Store, in.inner, func() (*Snapshot, error) {
		inner, err := in.inner.Snapshot()
		if err != nil {
			return nil, err
		}
		return &Snapshot{inner}, nil
	})
}

// Module returns the module of the instance that was captured.
func (p *Snapshot) Module() *Module { return p.inner.Module.Owner.(*Module) }

// Fork is [Store.Fork] in a new store, which the instance's Close closes.
func (p *Snapshot) Fork(ctx context.Context, imports ...*Imports) (*Instance, error) {
	return p.Module().engine.inOwnStore(func(s *Store) (*Instance, error) { return s.Fork(ctx, p, imports...) })
}

// Fork makes an instance in the state of a snapshot, and runs no code. It links as
// [Store.Instantiate] does, but only to host functions, which need not be the
// original ones. The store must not have instances, functions, tags or objects yet.
func (s *Store) Fork(ctx context.Context, p *Snapshot, imports ...*Imports) (*Instance, error) {
	return s.link(ctx, p.Module(), imports, func(linked *store.Imports) (*Instance, error) {
		listening := listeningOf(imports)
		if err := listening.checkFork(p.inner); err != nil {
			return nil, err
		}
		inner, err := s.inner.Fork(p.inner, linked, s.engine.memoryPlan(memoryOptionsOf(imports)))
		if err != nil {
			return nil, err
		}
		inner.Listener = listening.listener
		return newInstance(inner, imports), nil
	})
}

// Close frees the snapshot's memories. Its forks are not affected, and a further one
// fails with [ErrClosed]. Close may be called again, and always returns nil.
func (p *Snapshot) Close() error {
	p.inner.Close()
	return nil
}
