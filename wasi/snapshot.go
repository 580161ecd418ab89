package wasi

import (
	"context"
	"errors"
	"fmt"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/system/preview1"
)

// A Snapshot is the saved state of a guest, from which [System.Fork] starts copies. It
// holds a [tamarack.Snapshot] and the state of the descriptors that the guest was granted.
// It is safe for concurrent use.
type Snapshot struct {
	instance *tamarack.Snapshot
	process  *preview1.State
}

// Snapshot saves the state of an instance that s has made. The guest must have closed every
// file that it opened, and must not have renumbered a descriptor; otherwise the error is a
// [*tamarack.SnapshotError]. The conditions of [tamarack.Instance.Snapshot] apply too.
func (s *System) Snapshot(ctx context.Context, instance *tamarack.Instance) (*Snapshot, error) {
	if g, ok := guestKey.Lookup(instance); !ok || g.system != s {
		return nil, errors.New("cannot capture an instance that this system has not made")
	}
	process, obstacle := s.process.Capture()
	if s.process.Closed() {
		return nil, closedError{}
	}
	if obstacle != "" {
		return nil, &tamarack.SnapshotError{What: obstacle}
	}
	captured, err := instance.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return &Snapshot{captured, process}, nil
}

// Fork starts a copy of a saved guest in store, as [tamarack.Store.Fork] does, and gives it
// the WASI functions of s in addition to the given imports.
//
// The system must have mounts with the same paths, in the same order, as the system that
// took the snapshot. The folders behind them, and the standard streams, may differ. A guest
// that had already read its arguments or environment keeps what it read. Its monotonic
// clock never goes back.
func (s *System) Fork(ctx context.Context, store *tamarack.Store, snapshot *Snapshot,
	imports ...*tamarack.Imports) (*tamarack.Instance, error) {
	g, err := s.newGuest(ctx, true, store, snapshot.Module(), imports)
	if err != nil {
		return nil, err
	}
	defer g.disownMemories()
	if err := s.process.Adopt(snapshot.process); err != nil {
		return nil, fmt.Errorf("cannot fork: %w", err)
	}
	return store.Fork(ctx, snapshot.instance, g.allImports()...)
}

// Module returns the module of the saved guest.
func (p *Snapshot) Module() *tamarack.Module { return p.instance.Module() }

// Close releases the snapshot, as [tamarack.Snapshot.Close] does.
func (p *Snapshot) Close() error { return p.instance.Close() }
