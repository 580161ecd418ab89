package main

import (
	"context"
	"testing"

	"github.com/samyfodil/wazy"
	"github.com/samyfodil/wazy/api"
	"github.com/samyfodil/wazy/imports/wasi_snapshot_preview1"

	"github.com/tamarack/tamarack/bench/embedding"
)

// export returns a function of embedding.Calls. Both directions take the raw
// form of call, which is the fastest.
func export(b *testing.B, name string) api.Function {
	e := newEngine()
	b.Cleanup(func() { _ = e.runtime.Close(e.ctx) })
	i32 := []api.ValueType{api.ValueTypeI32}
	next := api.GoFunc(func(_ context.Context, stack []uint64) { stack[0] = uint64(uint32(stack[0]) + 1) })
	host := e.runtime.NewHostModuleBuilder("host").NewFunctionBuilder().WithGoFunction(next, i32, i32).Export("next")
	embedding.Must(host.Instantiate(e.ctx))
	b.ReportAllocs()
	return embedding.Must(e.runtime.Instantiate(e.ctx, embedding.Calls())).ExportedFunction(name)
}

func BenchmarkGoToGuest(b *testing.B) {
	next, stack := export(b, "next"), []uint64{0}
	for b.Loop() {
		if err := next.CallWithStack(context.Background(), stack); err != nil {
			b.Fatal(err)
		}
	}
	embedding.Check(b, int32(stack[0]))
}

func BenchmarkGuestToGo(b *testing.B) {
	count := export(b, "count")
	b.ResetTimer()
	embedding.Check(b, int32(embedding.Must(count.Call(context.Background(), uint64(b.N)))[0]))
}

func BenchmarkInstantiate(b *testing.B) {
	embedding.Instantiate(b, func(guest embedding.Guest) func() error {
		// By default a memory starts small, which suits short-lived instances.
		ctx := context.Background()
		runtime := wazy.NewRuntime(ctx)
		b.Cleanup(func() { _ = runtime.Close(ctx) })
		wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
		module := embedding.Must(runtime.CompileModule(ctx, guest.Wasm))
		// A start function that the module lacks, such as "", is passed over.
		config := wazy.NewModuleConfig().WithName("").WithStartFunctions(guest.Call)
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

func BenchmarkTrap(b *testing.B) {
	fault, stack := export(b, "fault"), []uint64{0}
	for b.Loop() {
		if fault.CallWithStack(context.Background(), stack) == nil {
			b.Fatal("no trap")
		}
	}
}
