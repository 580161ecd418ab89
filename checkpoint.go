package tamarack

import (
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A Checkpoint is a point to which a guest can be sent back, as by C's setjmp and longjmp. It holds
// the guest's frames with their locals, but not its memories, tables or globals.
type Checkpoint struct{ inner *store.Checkpoint }

// Checkpoint marks the point at which the guest is waiting for this host function. It is good until
// the call from Go ends, even if the guest's function has returned by then.
func (c *Caller) Checkpoint() (*Checkpoint, error) {
	inner, err := c.inner().Checkpoint()
	if err != nil {
		return nil, err
	}
	return &Checkpoint{inner}, nil
}

// Rewind returns the error by which a host function sends its guest back to the checkpoint. There
// the host function that made it seems to return once more, with these results. They are in slots
// as for [Func.CallRaw], and cannot be references.
//
// A call that the host has made since the checkpoint fails with the error, and the host function
// that made that call must return it in turn.
func (p *Checkpoint) Rewind(results ...uint64) error {
	host := p.inner.Host
	if slices.ContainsFunc(host.Type.Results, canon.ValType.IsRef) {
		return fmt.Errorf("cannot rewind to a checkpoint in %v, which returns references", host.Type)
	}
	if len(results) != host.ResultSlots {
		return fmt.Errorf("a checkpoint in %v takes %d results, but got %d", host.Type, host.ResultSlots, len(results))
	}
	results = slices.Clone(results)
	store.Narrow(host.Type.Results, results)
	return &store.Rewind{To: p.inner, Results: results}
}

// ResultSlots returns how many results Rewind takes.
func (p *Checkpoint) ResultSlots() int { return p.inner.Host.ResultSlots }
