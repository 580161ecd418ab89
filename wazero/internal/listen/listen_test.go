package listen_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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

const guest = `(module $guest
	(import "env" "host" (func $host (param i32 i32) (result i32)))
	(func $inner (param i32) (result i32) (call $host (local.get 0) (i32.const 7)))
	(func $outer (export "outer") (param i32) (result i32) (call $inner (local.get 0)))
	(func $tail (export "tail") (param i32) (result i32) (return_call $inner (local.get 0)))
	(func $trap (export "trap") unreachable))`

// A rig is a runtime with the guest above, and a listener that writes down what it hears.
type rig struct {
	*testing.T
	ctx     context.Context
	runtime wazero.Runtime
	module  api.Module

	host     func(ctx context.Context, m api.Module) // if set, what the host function does
	onBefore func(name string, stack experimental.StackIterator)
	entries  []string
	aborts   []error
}

type marker struct{}

func (r *rig) write(ctx context.Context, m api.Module, entry string) {
	if ctx.Value(marker{}) != r || !strings.HasPrefix(m.Name(), "instance") {
		r.Errorf("%s has the wrong context, or the module %v", entry, m)
	}
	r.entries = append(r.entries, entry)
}

func (r *rig) Before(ctx context.Context, m api.Module, f api.FunctionDefinition, params []uint64, stack experimental.StackIterator) {
	r.write(ctx, m, fmt.Sprint(">", f.Name(), params))
	if r.onBefore != nil {
		r.onBefore(f.Name(), stack)
	}
}

func (r *rig) After(ctx context.Context, m api.Module, f api.FunctionDefinition, results []uint64) {
	r.write(ctx, m, fmt.Sprint("<", f.Name(), results))
}

func (r *rig) Abort(ctx context.Context, m api.Module, f api.FunctionDefinition, err error) {
	r.write(ctx, m, "!"+f.Name())
	r.aborts = append(r.aborts, err)
}

// eachEngine runs a test that listens to the named functions, or to all.
func eachEngine(t *testing.T, test func(r *rig), names ...string) {
	for name, config := range map[string]wazero.RuntimeConfig{"default": wazero.NewRuntimeConfig(), "interpreter": wazero.NewRuntimeConfigInterpreter()} {
		t.Run(name, func(t *testing.T) {
			r := &rig{T: t}
			factory := experimental.FunctionListenerFactoryFunc(func(f api.FunctionDefinition) experimental.FunctionListener {
				if names != nil && !slices.Contains(names, f.Name()) {
					return nil
				}
				return r
			})
			r.ctx = context.WithValue(experimental.WithFunctionListenerFactory(t.Context(), factory), marker{}, r)
			config = config.WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesTailCall).WithCloseOnContextDone(true)
			r.runtime = wazero.NewRuntimeWithConfig(r.ctx, config)
			defer func() { r.says(r.runtime.Close(r.ctx), "<nil>") }()
			host := func(ctx context.Context, m api.Module, x, y uint32) uint32 {
				if r.host != nil {
					r.host(ctx, m)
				}
				return x + y
			}
			must(r.runtime.NewHostModuleBuilder("env").NewFunctionBuilder().WithFunc(host).Export("host").Instantiate(r.ctx))
			r.module = r.instantiate("instance", guest)
			test(r)
		})
	}
}

func (r *rig) instantiate(name, source string) api.Module {
	return must(r.runtime.InstantiateWithConfig(r.ctx, wasmtest.Binary(r, source), wazero.NewModuleConfig().WithName(name)))
}

// call checks what the listener hears of a call, and that each Abort has the call's error.
func (r *rig) call(want, export string, params ...uint64) error {
	r.Helper()
	r.entries, r.aborts = nil, nil
	_, err := r.module.ExportedFunction(export).Call(r.ctx, params...)
	if got := strings.Join(r.entries, " "); got != want {
		r.Errorf("got  %s\nwant %s", got, want)
	}
	for _, abort := range r.aborts {
		if err != nil && abort.Error() != err.Error() {
			r.Errorf("Abort has got %v\nand the call %v", abort, err)
		}
	}
	return err
}

func (r *rig) says(err error, want string) {
	r.Helper()
	if fmt.Sprint(err) != want {
		r.Errorf("got %v\nwant %s", err, want)
	}
}

const (
	entered = ">outer[1] >inner[1] >host[1 7]"
	aborted = entered + " !host !inner !outer"
	frames  = "\n\tguest.inner(i32) i32\n\tguest.outer(i32) i32"
)

func TestCalls(t *testing.T) {
	eachEngine(t, func(r *rig) {
		r.says(r.call(entered+" <host[8] <inner[8] <outer[8]", "outer", 1), "<nil>")
		r.says(r.call(">tail[1] <tail[0] >inner[1] >host[1 7] <host[8] <inner[8]", "tail", 1), "<nil>")
	})
	eachEngine(t, func(r *rig) { r.says(r.call(">inner[1] <inner[8]", "outer", 1), "<nil>") }, "inner")
	eachEngine(t, func(r *rig) { r.says(r.call(">host[1 7] <host[8]", "outer", 1), "<nil>") }, "host")
}

func TestAborts(t *testing.T) {
	eachEngine(t, func(r *rig) {
		r.says(r.call(">trap[] !trap", "trap"), "wasm error: unreachable\nwasm stack trace:\n\tguest.trap()")
		r.host = func(context.Context, api.Module) { panic("no") }
		r.says(r.call(aborted, "outer", 1), "no (recovered by wazero)\nwasm stack trace:\n\tenv.host(i32,i32) i32"+frames)
		r.host = func(ctx context.Context, m api.Module) { _ = m.CloseWithExitCode(ctx, 3) }
		r.says(r.call(entered+" <host[8] !inner !outer", "outer", 1), "module closed with exit_code(3)")
	})
	eachEngine(t, func(r *rig) {
		ctx, cancel := context.WithCancel(r.ctx)
		r.ctx = ctx
		r.host = func(context.Context, api.Module) { cancel() }
		r.says(r.call(entered+" <host[8] !inner !outer", "outer", 1), "module closed with context canceled")
	})
}

func TestPanicOfAListener(t *testing.T) {
	eachEngine(t, func(r *rig) {
		var victim string
		r.onBefore = func(name string, _ experimental.StackIterator) {
			if name == victim {
				panic(errors.ErrUnsupported)
			}
		}
		const head = "unsupported operation (recovered by wazero)\nwasm stack trace:"
		victim = "inner"
		r.says(r.call(">outer[1] >inner[1] !inner !outer", "outer", 1), head+frames)
		victim = "host"
		r.says(r.call(aborted, "outer", 1), head+"\n\tenv.host(i32,i32) i32"+frames)
	})
}

func TestStackIterator(t *testing.T) {
	eachEngine(t, func(r *rig) {
		r.module = r.instantiate("instance2", `(module $other
			(import "instance" "outer" (func $outer (param i32) (result i32)))
			(func $main (export "main") (drop (call $outer (i32.const 1)))))`)
		var stacks []string
		counters := map[experimental.ProgramCounter]string{}
		r.onBefore = func(_ string, stack experimental.StackIterator) {
			var places []string
			for stack.Next() {
				f, pc := stack.Function(), stack.ProgramCounter()
				place := fmt.Sprintf("%s@%d", f.Definition().DebugName(), f.SourceOffsetForPC(pc))
				if other := counters[pc]; other != "" && other != place {
					r.Errorf("%s has the program counter of %s", place, other)
				}
				counters[pc] = place
				places = append(places, place)
			}
			stacks = append(stacks, strings.Join(places, " "))
		}
		r.says(r.call(">inner[1] >host[1 7] <host[8] <inner[8]", "main"), "<nil>")
		want := []string{"guest.inner@3 guest.outer@14 other.main@5", "env.host@0 guest.inner@7 guest.outer@14 other.main@5"}
		if !slices.Equal(stacks, want) {
			r.Errorf("got %q, want %q", stacks, want)
		}
	}, "inner", "host")
}

func TestRestoredSnapshot(t *testing.T) {
	eachEngine(t, func(r *rig) {
		r.ctx = experimental.WithSnapshotter(r.ctx)
		r.host = func(ctx context.Context, _ api.Module) {
			experimental.GetSnapshotter(ctx).Snapshot().Restore([]uint64{5})
		}
		r.says(r.call(entered+" !host <inner[5] <outer[5]", "outer", 1), "<nil>")
		r.says(r.aborts[0], "a snapshot was restored")
	})
}
