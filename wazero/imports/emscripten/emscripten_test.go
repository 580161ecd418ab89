package emscripten_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/emscripten"
	"github.com/tetratelabs/wazero/internal/wasmtest"
	"github.com/tetratelabs/wazero/sys"
)

// The entries of the program's table.
const (
	subtract = iota
	jump
	trap
	catchInside
	exit
	wrongType
	null
	outside
)

// program's run invokes an entry of its table on 5 and 3. Those that fail move the stack pointer first.
const program = `(module
	(type $callee (func (param i64 i32) (result i32)))
	(import "env" "invoke_iji" (func $invoke (param i32 i64 i32) (result i32)))
	(import "env" "_emscripten_throw_longjmp" (func $longjmp))
	(import "env" "emscripten_notify_memory_growth" (func $notify (param i32)))
	(import "other" "invoke_exit" (func $exit))
	(global $sp (export "sp") (mut i32) (i32.const 1000))
	(global $threw (export "threw") (mut i32) (i32.const 0))
	(table 7 funcref)
	(elem (i32.const 0) $subtract $jump $trap $catch $leave $current)
	(func $current (export "emscripten_stack_get_current") (result i32) (global.get $sp))
	(func (export "_emscripten_stack_restore") (param i32) (global.set $sp (local.get 0)))
	(func (export "setThrew") (param i32 i32) (global.set $threw (i32.sub (local.get 0) (local.get 1))))
	(func $subtract (type $callee) (call $notify (i32.const 0)) (i32.sub (i32.wrap_i64 (local.get 0)) (local.get 1)))
	(func $jump (type $callee) (global.set $sp (i32.const 1)) (call $longjmp) unreachable)
	(func $trap (type $callee) (global.set $sp (i32.const 1)) unreachable)
	(func $catch (type $callee) (global.set $sp (i32.const 900)) (drop (call $run (i32.const 1))) (global.get $sp))
	(func $leave (type $callee) (call $exit) unreachable)
	(func $run (export "run") (param i32) (result i32) (call $invoke (local.get 0) (i64.const 5) (i32.const 3))))`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRuntime(tb testing.TB) wazero.Runtime {
	r := wazero.NewRuntime(tb.Context())
	tb.Cleanup(func() { _ = r.Close(context.Background()) })
	return r
}

func instantiate(tb testing.TB, text string) api.Module {
	ctx, r := tb.Context(), newRuntime(tb)
	exit := func(ctx context.Context, m api.Module) {
		_ = m.CloseWithExitCode(ctx, 4)
		panic(sys.NewExitError(4))
	}
	must(r.NewHostModuleBuilder("other").NewFunctionBuilder().WithFunc(exit).Export("invoke_exit").Instantiate(ctx))
	compiled := must(r.CompileModule(ctx, wasmtest.Binary(tb, text)))
	must(emscripten.InstantiateForModule(ctx, r, compiled))
	return must(r.InstantiateModule(ctx, compiled, wazero.NewModuleConfig()))
}

func TestInvoke(t *testing.T) {
	for entry, want := range map[uint64][]uint64{ // the result, the stack pointer and whether it threw
		subtract:    {2, 1000, 0},
		jump:        {0, 1000, 1},
		catchInside: {900, 900, 1},
	} {
		guest := instantiate(t, program)
		got := must(guest.ExportedFunction("run").Call(t.Context(), entry))
		got = append(got, guest.ExportedGlobal("sp").Get(), guest.ExportedGlobal("threw").Get())
		if !slices.Equal(got, want) {
			t.Errorf("entry %d gives %d, want %d", entry, got, want)
		}
	}
}

func TestInvokePassesOnTraps(t *testing.T) {
	guest := instantiate(t, program)
	for entry, want := range map[uint64]string{
		trap:      "wasm error: unreachable",
		wrongType: "wasm error: indirect call type mismatch",
		null:      "wasm error: invalid table access",
		outside:   "wasm error: invalid table access",
	} {
		_, err := guest.ExportedFunction("run").Call(t.Context(), entry)
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("entry %d gives %v", entry, err)
		}
		if guest.ExportedGlobal("sp").Get() != 1000 || guest.ExportedGlobal("threw").Get() != 0 {
			t.Errorf("entry %d changed the guest's state", entry)
		}
	}
}

func TestInvokePassesOnAnExit(t *testing.T) {
	_, err := instantiate(t, program).ExportedFunction("run").Call(t.Context(), exit)
	if _, bare := err.(*sys.ExitError); !bare || !errors.Is(err, sys.NewExitError(4)) {
		t.Errorf("got %v", err)
	}
}

func TestInvokeNamesAMissingExport(t *testing.T) {
	for _, name := range []string{"emscripten_stack_get_current", "_emscripten_stack_restore", "setThrew"} {
		guest := instantiate(t, strings.Replace(program, name, "renamed", 1))
		_, err := guest.ExportedFunction("run").Call(t.Context(), jump)
		if err == nil || !strings.HasPrefix(err.Error(), name+" not exported") {
			t.Errorf("without %s: %v", name, err)
		}
	}
}

func TestInvokeWithoutAnIndex(t *testing.T) {
	r := newRuntime(t)
	compiled := must(r.CompileModule(t.Context(), wasmtest.Binary(t, `(module (import "env" "invoke_v" (func)))`)))
	_, err := emscripten.InstantiateForModule(t.Context(), r, compiled)
	if err == nil || !strings.Contains(err.Error(), "env.invoke_v") {
		t.Errorf("got %v", err)
	}
}

func TestInstantiateWithoutAModule(t *testing.T) {
	r := newRuntime(t)
	emscripten.MustInstantiate(t.Context(), r)
	exports := r.Module("env").ExportedFunctionDefinitions()
	if len(exports) != 1 || exports["emscripten_notify_memory_growth"] == nil {
		t.Errorf("env exports %v", exports)
	}
}

func BenchmarkInvoke(b *testing.B) {
	run := instantiate(b, program).ExportedFunction("run")
	for _, c := range []struct {
		name  string
		entry uint64
	}{{"return", subtract}, {"longjmp", jump}} {
		b.Run(c.name, func(b *testing.B) {
			ctx, stack := context.Background(), make([]uint64, 1)
			b.ReportAllocs()
			for b.Loop() {
				stack[0] = c.entry
				if err := run.CallWithStack(ctx, stack); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
