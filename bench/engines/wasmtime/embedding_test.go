package main

import (
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v44"

	"github.com/tamarack/tamarack/bench/embedding"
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

func BenchmarkInstantiate(b *testing.B) {
	embedding.Instantiate(b, func(wasm []byte) func() error {
		engine := wasmtime.NewEngine()
		module := embedding.Must(wasmtime.NewModule(engine, wasm))
		linker := wasmtime.NewLinker(engine)
		if err := linker.DefineWasi(); err != nil {
			b.Fatal(err)
		}
		return func() error {
			store := wasmtime.NewStore(engine)
			defer store.Close()
			store.SetWasi(wasmtime.NewWasiConfig())
			_, err := linker.Instantiate(store, module)
			return err
		}
	})
}
