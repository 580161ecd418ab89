package experimental

import (
	"context"

	"github.com/tetratelabs/wazero/internal/ctxkey"
)

// Snapshotter lets a host function mark the place in the guest from which it was called.
type Snapshotter interface {
	// Snapshot records the guest's call stack. It records no memory, table or global.
	Snapshot() Snapshot
}

// Snapshot is a place in a running call that the guest can be sent back to.
type Snapshot interface {
	// Restore does not return. It abandons the running host function, and the guest goes on
	// as if the host function that took the snapshot had just returned ret.
	Restore(ret []uint64)
}

// WithSnapshotter returns a context for calls whose host functions use [GetSnapshotter].
func WithSnapshotter(ctx context.Context) context.Context {
	ctxkey.SnapshotsUsed.Store(true)
	return context.WithValue(ctx, ctxkey.SnapshotsEnabled{}, struct{}{})
}

// GetSnapshotter returns the Snapshotter in a host function's context. It panics unless the
// call was made with a context from [WithSnapshotter].
func GetSnapshotter(ctx context.Context) Snapshotter {
	return ctx.Value(ctxkey.Snapshotter{}).(Snapshotter)
}
