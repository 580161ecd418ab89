package difftest

import (
	"errors"
	"slices"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
	"github.com/tamarack/tamarack/wasm"
)

// exercise calls each export of r's instance, and returns only what that has done.
func exercise(t *testing.T, r *run) Record {
	*r = run{instance: r.instance, inputs: newRun().inputs}
	module := r.instance.Module()
	for _, export := range module.Exports() {
		if f, ok := r.instance.Export(export.Name).(*tamarack.Func); ok {
			r.call(t.Context(), export.Name, f)
		}
	}
	r.noteGlobals(t.Context(), module)
	r.noteMemories(module)
	return r.record
}

// The first instance of a module is built. Later ones and forks must be like it.
func TestForksAgreeWithBuiltInstances(t *testing.T) {
	var engines []*tamarack.Engine
	for _, backend := range tamarack.Backends() {
		engines = append(engines, newEngine(t, tamarack.Config{Backend: backend}), newEngine(t, tamarack.Config{Backend: backend, GCStress: true}))
	}
	from, to := Seeds(5)
	count, forked := to-from, uint64(0)
	for seed := from; seed < to; seed++ {
		ctx, r := t.Context(), newRun()
		module, err := engines[seed%uint64(len(engines))].Compile(ctx, []byte(wasmgen.Generate(seed, generator).String()))
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(module.Imports(), func(im tamarack.Import) bool { return im.Type.Kind == wasm.ExternGlobal }) {
			continue // its state is not all its own
		}
		hosts := r.hosts(module)
		use := func(instance *tamarack.Instance, err error) Record {
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			if r.instance != nil {
				_ = r.instance.Close()
			}
			r.instance = instance
			return exercise(t, r)
		}
		instantiate := func() Record {
			r.inputs = newRun().inputs // for the start function
			return use(module.Instantiate(ctx, hosts))
		}
		want := instantiate()
		for range 3 {
			if d := instantiate().Differs(want); d != nil {
				t.Fatalf("seed %d, a later instance: %s", seed, d)
			}
		}
		snapshot, err := r.instance.Snapshot(ctx)
		if _, refused := errors.AsType[*tamarack.SnapshotError](err); refused {
			continue // it has a shared memory
		}
		forked, want = forked+1, exercise(t, r)
		for range 2 {
			if d := use(snapshot.Fork(ctx, hosts)).Differs(want); d != nil {
				t.Fatalf("seed %d, a fork: %s", seed, d)
			}
		}
		_, _ = r.instance.Close(), snapshot.Close()
	}
	if forked < count/5 { // About half are, so this is rare even in a small sample.
		t.Errorf("only %d of %d modules could be captured", forked, count)
	}
}
