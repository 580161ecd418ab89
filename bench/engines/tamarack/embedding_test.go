package main

import (
	"context"
	"errors"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/bench/embedding"
	"github.com/tamarack/tamarack/wasi"
)

func compile(ctx context.Context, wasm []byte) *tamarack.Module {
	return embedding.Must(embedding.Must(tamarack.NewEngine(tamarack.Config{})).Compile(ctx, wasm))
}

// export returns a function of embedding.Calls.
func export(b *testing.B, name string) func(context.Context, int32) (int32, error) {
	var imports tamarack.Imports
	imports.Define("host", "next", tamarack.HostFunc1(func(_ *tamarack.Caller, n int32) (int32, error) { return n + 1, nil }))
	instance := embedding.Must(compile(b.Context(), embedding.Calls()).Instantiate(b.Context(), &imports))
	b.Cleanup(func() { _ = instance.Close() })
	b.ReportAllocs()
	return embedding.Must(tamarack.Func1[int32, int32](instance, name))
}

func BenchmarkGoToGuest(b *testing.B) {
	for name, ctx := range map[string]context.Context{"background": context.Background(), "cancellable": b.Context()} {
		b.Run(name, func(b *testing.B) {
			next := export(b, "next")
			var n int32
			for b.Loop() {
				n = embedding.Must(next(ctx, n))
			}
			embedding.Check(b, n)
		})
	}
}

func BenchmarkGuestToGo(b *testing.B) {
	count := export(b, "count")
	b.ResetTimer()
	embedding.Check(b, embedding.Must(count(b.Context(), int32(b.N))))
}

func BenchmarkInstantiate(b *testing.B) {
	embedding.Instantiate(b, func(guest embedding.Guest) func() error {
		ctx := b.Context()
		module := compile(ctx, guest.Wasm)
		return func() error {
			stdin, done := guest.Input()
			defer done()
			system, store := embedding.Must(wasi.New(wasi.Config{Stdin: stdin})), module.Engine().NewStore()
			instance, err := system.Instantiate(ctx, store, module) // which calls _initialize
			if err == nil && guest.Call == "_start" {
				err = embedding.Must(tamarack.Proc0(instance, guest.Call))(ctx)
			}
			return errors.Join(err, system.Close(), store.Close())
		}
	})
}

func BenchmarkInstantiateWithoutWASI(b *testing.B) {
	ctx, module := b.Context(), compile(b.Context(), embedding.Small())
	embedding.Repeat(b, func() error { return embedding.Must(module.Instantiate(ctx)).Close() })
}

func BenchmarkTrap(b *testing.B) {
	fault := export(b, "fault")
	for b.Loop() {
		if _, err := fault(b.Context(), 0); err == nil {
			b.Fatal("no trap")
		}
	}
}
