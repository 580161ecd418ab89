package instance

import (
	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/experimental"
)

// A snapshotter implements experimental.Snapshotter for one call.
type snapshotter struct {
	caller *tamarack.Caller // of the host function that ran last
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
