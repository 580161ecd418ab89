package main

import (
	"context"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/tamarack/tamarack/bench/embedding"
	"github.com/tamarack/tamarack/bench/engines/wazeroapi/calls"
)

// export returns a function of embedding.Calls.
func export(b *testing.B, name string) api.Function {
	e := newEngine()
	b.Cleanup(func() { _ = e.runtime.Close(e.ctx) })
	i32 := []api.ValueType{api.ValueTypeI32}
	host := e.runtime.NewHostModuleBuilder("host").NewFunctionBuilder().WithGoFunction(api.GoFunc(calls.Next), i32, i32).Export("next")
	embedding.Must(host.Instantiate(e.ctx))
	b.ReportAllocs()
	return embedding.Must(e.runtime.Instantiate(e.ctx, embedding.Calls())).ExportedFunction(name)
}

func BenchmarkGoToGuest(b *testing.B) { calls.GoToGuest(b, export(b, "next")) }
func BenchmarkGuestToGo(b *testing.B) { calls.GuestToGo(b, export(b, "count")) }
func BenchmarkTrap(b *testing.B)      { calls.Trap(b, export(b, "fault")) }

func BenchmarkInstantiate(b *testing.B) {
	embedding.Instantiate(b, func(guest embedding.Guest) func() error {
		// By default a memory starts small, which suits short-lived instances.
		ctx := context.Background()
		runtime := wazero.NewRuntime(ctx)
		b.Cleanup(func() { _ = runtime.Close(ctx) })
		wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
		module := embedding.Must(runtime.CompileModule(ctx, guest.Wasm))
		// A start function that the module lacks, such as "", is passed over.
		config := wazero.NewModuleConfig().WithName("").WithStartFunctions(guest.Call)
		return func() error {
			config := config
			if stdin, done := guest.Input(); stdin != nil {
				defer done()
				config = config.WithStdin(stdin)
			}
			return embedding.Must(runtime.InstantiateModule(ctx, module, config)).Close(ctx)
		}
	})
}
