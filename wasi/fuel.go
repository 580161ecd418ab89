package wasi

import (
	"context"

	"github.com/tamarack/tamarack"
)

// Fuel only moves between the stores of a guest's threads, and is never created. So all
// threads together do no more work than the main thread was given fuel for.

// shareFuel gives the store of a new thread one part in n of its spawner's fuel,
// where n threads will be running. The spawner first takes what ended threads left.
func (t *threadGroup) shareFuel(spawner *tamarack.Caller, thread *tamarack.Store) error {
	if thread.Engine().Config().Fuel == 0 {
		return nil
	}
	ctx := spawner.Context()
	fuel, err := spawner.Store().Fuel(ctx)
	if err != nil {
		return err
	}
	t.mu.Lock()
	fuel += t.spareFuel
	t.spareFuel = 0
	share := fuel / uint64(len(t.running)+1)
	t.mu.Unlock()
	if err := thread.SetFuel(ctx, share); err != nil {
		return err
	}
	return spawner.Store().SetFuel(ctx, fuel-share)
}

// keepFuel saves what the store of an ended thread has left.
func (t *threadGroup) keepFuel(thread *tamarack.Store) {
	fuel, _ := thread.Fuel(context.Background()) // none, if there is no metering
	t.mu.Lock()
	defer t.mu.Unlock()
	t.spareFuel = min(t.spareFuel+fuel, tamarack.MaxFuel)
}
