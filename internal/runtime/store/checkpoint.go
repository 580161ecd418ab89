package store

import (
	"errors"
	"fmt"

	"github.com/tamarack/tamarack/internal/runtime/heap"
)

// A Checkpoint is a copy of a guest's frames while they wait for a host function. Later in the same
// entry, another host function can put them back, and the first then seems to return once more.
type Checkpoint struct {
	Host   *Func // that the frames wait for
	Frames SavedFrames

	level *Level
	entry uint64         // see Level.entries
	calls []openCall     // that listeners have heard the start of
	roots []*heap.Handle // what the frames refer to, in the order of their Roots; nil for what is no object
}

// Checkpoint copies the frames of the guest that has called c's host function.
func (c *Caller) Checkpoint() (p *Checkpoint, err error) {
	level := c.pool.level
	s := level.store
	err = c.Use(func() error {
		if level.Callee == 0 {
			return errors.New("a checkpoint needs a host function that a guest has called")
		}
		p = &Checkpoint{Host: s.Func(level.Callee), Frames: s.Machine().Save(), level: level, entry: level.entries}
		p.calls = level.openCalls()
		level.checkpointed = level.entries
		p.Frames.Roots(func(ref uint32) uint32 {
			var handle *heap.Handle
			if heap.IsObject(ref) {
				handle = s.Heap.NewHandle(ref)
			}
			p.roots = append(p.roots, handle)
			return ref
		})
		return nil
	})
	return p, err
}

func (l *Level) hasCheckpoint() bool { return l.checkpointed != 0 && l.checkpointed == l.entries }

// A Rewind is the error by which a host function goes back to a checkpoint.
type Rewind struct {
	To      *Checkpoint
	Results []uint64 // of its Host, in slots, with no reference among them
}

func (r *Rewind) Error() string {
	return fmt.Sprint("a rewind to a checkpoint in ", r.To.Host.Type, " has left the call that the checkpoint belongs to")
}

// Rewound returns the Rewind that a host function's error wraps, if that is for the current entry.
// Its frames are then ready to be put back.
func (s *Store) Rewound(err error) (*Rewind, bool) {
	r, ok := errors.AsType[*Rewind](err)
	if !ok || r.To.level != s.level || r.To.entry != s.level.entries {
		return nil, false
	}
	s.level.rewindCalls(r.To.calls, err)
	roots := r.To.roots
	r.To.Frames.Roots(func(ref uint32) uint32 {
		if roots[0] != nil {
			ref = roots[0].Ref
		}
		roots = roots[1:]
		return ref
	})
	return r, true
}
