package experimental_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/internal/wasmtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRuntime(t *testing.T) wazero.Runtime {
	r := wazero.NewRuntime(t.Context())
	t.Cleanup(func() { _ = r.Close(context.Background()) })
	return r
}

// A sliceMemory is a LinearMemory that moves when it grows.
type sliceMemory struct {
	data  []byte
	freed bool
}

func (m *sliceMemory) Free() { m.freed = true }

func (m *sliceMemory) Reallocate(size uint64) []byte {
	m.data = slices.Concat(m.data, make([]byte, int(size)-len(m.data)))
	return m.data
}

func TestContextReachesInstantiation(t *testing.T) {
	r := newRuntime(t)
	provider := must(r.Instantiate(t.Context(), wasmtest.Binary(t, `(module (func (export "f") (result i32) (i32.const 42)))`)))
	memory := new(sliceMemory)
	var notes []string
	ctx := experimental.WithImportResolver(t.Context(), func(name string) api.Module {
		return map[string]api.Module{"resolved": provider}[name]
	})
	ctx = experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(_, max uint64) experimental.LinearMemory {
		notes = append(notes, fmt.Sprint("allocate ", max))
		return memory
	}))
	ctx = experimental.WithCloseNotifier(ctx, experimental.CloseNotifyFunc(func(_ context.Context, code uint32) {
		notes = append(notes, fmt.Sprint("close ", code, " freed ", memory.freed))
	}))

	guest := must(r.Instantiate(ctx, wasmtest.Binary(t, `(module
		(import "resolved" "f" (func $f (result i32)))
		(memory 1 2)
		(func (export "_start") (drop (memory.grow (i32.const 1))) (i32.store8 (i32.const 70000) (call $f))))`)))
	if err := guest.CloseWithExitCode(t.Context(), 3); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(notes, []string{"allocate 131072", "close 3 freed false"}) || memory.data[70000] != 42 || !memory.freed {
		t.Errorf("got %q; the memory holds %d, and freed is %v", notes, memory.data[70000], memory.freed)
	}
}

func TestContextReachesCompilation(t *testing.T) {
	var notes []string
	factory := experimental.MultiFunctionListenerFactory(always(experimental.FunctionListenerFunc(
		func(_ context.Context, mod api.Module, def api.FunctionDefinition, _ []uint64, stack experimental.StackIterator) {
			depth := 0
			for stack.Next() {
				depth++
			}
			notes = append(notes, fmt.Sprint(def.Name(), " ", depth, " ", mod.(experimental.InternalModule).Global(0).Get()))
		})), &diary{notes: &notes})
	ctx := experimental.WithFunctionListenerFactory(t.Context(), factory)
	must(newRuntime(t).Instantiate(ctx, wasmtest.Binary(t, `(module
		(global i32 (i32.const 9))
		(func $inner (param i32) (result i32) (i32.const 2))
		(func $outer (export "_start") (drop (call $inner (i32.const 1)))))`)))
	want := []string{"outer 1 9", "before [] []", "inner 2 9", "before [1] []", "after [2]", "after []"}
	if !slices.Equal(notes, want) {
		t.Errorf("got %q", notes)
	}
}

func TestContextReachesCalls(t *testing.T) {
	r := newRuntime(t)
	var saved experimental.Snapshot
	save := func(ctx context.Context) uint32 {
		saved = experimental.GetSnapshotter(ctx).Snapshot()
		return 0
	}
	must(r.NewHostModuleBuilder("env").
		NewFunctionBuilder().WithFunc(save).Export("save").
		NewFunctionBuilder().WithFunc(func() { saved.Restore([]uint64{7}) }).Export("restore").
		Instantiate(t.Context()))
	guest := must(r.Instantiate(t.Context(), wasmtest.Binary(t, `(module
		(import "env" "save" (func $save (result i32)))
		(import "env" "restore" (func $restore))
		(func (export "run") (result i32) (local $got i32)
			(if (i32.eqz (local.tee $got (call $save))) (then (call $restore) unreachable))
			(local.get $got)))`)))
	if got := must(guest.ExportedFunction("run").Call(experimental.WithSnapshotter(t.Context()))); got[0] != 7 {
		t.Errorf("save returned %d the second time", got[0])
	}
}
