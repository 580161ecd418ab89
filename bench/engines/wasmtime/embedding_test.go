package main

import (
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v48"

	"github.com/tamarack/tamarack/bench/embedding"
	"github.com/tamarack/tamarack/bench/engines/wasmtime/settings"
)

// export returns a function of embedding.Calls. The host function takes the raw
// form, which is the fastest.
func export(b *testing.B, name string) func(int32) int32 {
	engine := wasmtime.NewEngine()
	store := wasmtime.NewStore(engine)
	i32 := []*wasmtime.ValType{wasmtime.NewValType(wasmtime.KindI32)}
	next := wasmtime.NewFunc(store, wasmtime.NewFuncType(i32, i32),
		func(_ *wasmtime.Caller, args []wasmtime.Val) ([]wasmtime.Val, *wasmtime.Trap) {
			return []wasmtime.Val{wasmtime.ValI32(args[0].I32() + 1)}, nil
		})
	module := embedding.Must(wasmtime.NewModule(engine, embedding.Calls()))
	f := embedding.Must(wasmtime.NewInstance(store, module, []wasmtime.AsExtern{next})).GetFunc(store, name)
	b.ReportAllocs()
	return func(n int32) int32 { return embedding.Must(f.Call(store, n)).(int32) }
}

func BenchmarkGoToGuest(b *testing.B) {
	next := export(b, "next")
	var n int32
	for b.Loop() {
		n = next(n)
	}
	embedding.Check(b, n)
}

func BenchmarkGuestToGo(b *testing.B) {
	count := export(b, "count")
	b.ResetTimer()
	embedding.Check(b, count(int32(b.N)))
}

func BenchmarkInstantiate(b *testing.B) { instantiate(b, wasmtime.NewEngine) }

func BenchmarkInstantiatePooled(b *testing.B) {
	instantiate(b, func() *wasmtime.Engine { return wasmtime.NewEngineWithConfig(settings.Pooling(0)) })
}

func instantiate(b *testing.B, newEngine func() *wasmtime.Engine) {
	embedding.Instantiate(b, func(guest embedding.Guest) func() error {
		engine := newEngine()
		module := embedding.Must(wasmtime.NewModule(engine, guest.Wasm))
		linker := wasmtime.NewLinker(engine)
		embedding.Must(0, linker.DefineWasi())
		return func() error {
			store, wasi := wasmtime.NewStore(engine), wasmtime.NewWasiConfig()
			defer store.Close()
			if guest.Stdin != "" {
				embedding.Must(0, wasi.SetStdinFile(guest.Stdin))
			}
			store.SetWasi(wasi)
			instance, err := linker.Instantiate(store, module)
			if err == nil && guest.Call != "" {
				_, err = instance.GetFunc(store, guest.Call).Call(store)
			}
			return err
		}
	})
}
