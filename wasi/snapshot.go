package wasi

import (
	"context"
	"errors"
	"fmt"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/system/preview1"
)

// A Snapshot is a [tamarack.Snapshot] of a guest, with what the guest has done to
// the descriptors that it was granted. It is safe for concurrent use.
type Snapshot struct {
	instance *tamarack.Snapshot
	process  *preview1.State
}

// Snapshot captures an instance that the system has made. Beyond what
// [tamarack.Instance.Snapshot] refuses, the guest must have closed all that it has
// opened, and renumbered nothing.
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

// Fork is [tamarack.Store.Fork] with the system's functions beneath the given
// imports. The system must have mounts of the same paths, in the same order, as the
// one that was captured; what is behind them and behind stdio may differ. A guest
// that has read its arguments or environment already keeps those. Its monotonic
// clock never goes back.
func (s *System) Fork(ctx context.Context, store *tamarack.Store, snapshot *Snapshot, imports ...*tamarack.Imports) (*tamarack.Instance, error) {
	g, err := s.newGuest(ctx, true, store, snapshot.Module(), imports)
	if err != nil {
		return nil, err
	}
	if err := s.process.Adopt(snapshot.process); err != nil {
		return nil, fmt.Errorf("cannot fork: %w", err)
	}
	instance, err := store.Fork(ctx, snapshot.instance, g.imports...)
	if err == nil {
		guestKey.Set(instance, g)
	}
	return instance, err
}

// Module returns the module of the guest that was captured.
func (p *Snapshot) Module() *tamarack.Module { return p.instance.Module() }

// Close is [tamarack.Snapshot.Close].
func (p *Snapshot) Close() error { return p.instance.Close() }
