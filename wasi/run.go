package wasi

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tamarack/tamarack"
)

// Run runs a command, which is a module that exports _start, in a new store. The module
// may also import from the given sets. Cancelling ctx stops the guest.
//
// Run returns once all of the guest's threads have ended, its files are closed and no
// Write to its output is under way. The error is nil if the guest returned or exited with
// status 0, and a [*tamarack.ExitError] if it exited with another status. For the other
// errors, such as traps, see [tamarack.Func.Call].
func Run(ctx context.Context, module *tamarack.Module, config Config, imports ...*tamarack.Imports) (err error) {
	system, err := New(config)
	if err != nil {
		return err
	}
	store := module.Engine().NewStore()
	defer store.Close()
	defer func() {
		closeErr := system.close(true)
		err = cmp.Or(err, closeErr)
	}()

	g, err := system.newGuest(ctx, false, store, module, imports)
	if err != nil {
		return err
	}
	if g.threads != nil {
		ctx = g.threads.ctx
	}
	err = g.explain(g.runCommand(ctx, store))
	if exit, ok := errors.AsType[*tamarack.ExitError](err); ok && exit.Code == 0 {
		return nil
	}
	return err
}

func (g *guest) runCommand(ctx context.Context, store *tamarack.Store) error {
	instance, err := g.instantiate(ctx, store)
	if err != nil {
		return err
	}
	start, err := instance.Func("_start")
	if err != nil {
		return fmt.Errorf("the module is not a WASI command: %w", err)
	}
	return callEntry(ctx, "_start", start)
}

// callEntry calls _start or _initialize, and drops any results.
func callEntry(ctx context.Context, name string, entry *tamarack.Func) error {
	if t := entry.Type().Func; len(t.Params()) > 0 {
		return fmt.Errorf("%s must have no parameters, but its type is %v", name, t)
	}
	_, err := entry.Call(ctx)
	return err
}
