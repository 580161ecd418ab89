package instance

import (
	"context"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/internal/ctxkey"
)

// A snapshotter implements experimental.Snapshotter for one call, and is that call's context.
type snapshotter struct {
	context.Context
	caller *tamarack.Caller // of the host function that ran last
}

func (s *snapshotter) Value(key any) any {
	if key == (ctxkey.Snapshotter{}) {
		return s
	}
	return s.Context.Value(key)
}

// withSnapshotter returns the context for a call that the user makes with ctx.
func withSnapshotter(ctx context.Context) context.Context {
	if ctx.Value(ctxkey.SnapshotsEnabled{}) == nil {
		return ctx
	}
	return &snapshotter{Context: ctx}
}

// ContextOf returns the context that a host function is to get.
func ContextOf(c *tamarack.Caller) context.Context {
	ctx := c.CallContext()
	if s, ok := ctx.(*snapshotter); ok {
		s.caller = c
	}
	return ctx
}

func (s *snapshotter) Snapshot() experimental.Snapshot {
	checkpoint, err := s.caller.Checkpoint()
	if err != nil {
		panic(err)
	}
	return snapshot{checkpoint}
}

type snapshot struct{ checkpoint *tamarack.Checkpoint }

// Restore does not return, so it leaves its host function by a panic.
func (s snapshot) Restore(ret []uint64) {
	results := make([]uint64, s.checkpoint.ResultSlots())
	copy(results, ret)
	panic(&restoring{s.checkpoint.Rewind(results...)})
}

// A restoring is a panic in the user's Go code, and an error in Tamarack, on its way to the call
// that made the snapshot.
type restoring struct{ rewind error }

// Error is what the user sees if there is no such call.
func (*restoring) Error() string {
	return "unhandled snapshot restore, this generally indicates restore was called from a different " +
		"exported function invocation than snapshot"
}

func (r *restoring) Unwrap() error { return r.rewind }
