package apipaths

import (
	"context"
	"os"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

var background = context.Background()

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func expect[T comparable](b *testing.B, got, want T) {
	if got != want {
		b.Fatalf("got %v, want %v", got, want)
	}
}

func guest(b *testing.B, name string) []byte {
	binary, err := os.ReadFile(name + ".wasm")
	if err != nil {
		b.Fatal(err, "; use `go run ./dropin bench api`")
	}
	return binary
}

func newRuntime(b *testing.B, config wazero.RuntimeConfig) wazero.Runtime {
	r := wazero.NewRuntimeWithConfig(background, config)
	b.Cleanup(func() { check(r.Close(background)) })
	return r
}

// withHost returns a runtime that has the imports of paths.wat.
func withHost(b *testing.B, config wazero.RuntimeConfig) wazero.Runtime {
	r := newRuntime(b, config)
	wasi_snapshot_preview1.MustInstantiate(background, r)

	reflected := func(x, y uint32) uint32 { return x + y }
	reflectedModule := func(_ context.Context, _ api.Module, x uint32, y int64, z float64) uint32 {
		return x + uint32(y) - uint32(z)
	}
	raw := func(_ context.Context, stack []uint64) { stack[0] = api.EncodeU32(uint32(stack[0] + stack[1])) }
	rawModule := func(ctx context.Context, _ api.Module, stack []uint64) { raw(ctx, stack) }
	var add api.Function
	reenter := func(ctx context.Context, m api.Module, stack []uint64) {
		if add == nil {
			add = m.ExportedFunction("add")
		}
		check(add.CallWithStack(ctx, stack))
	}

	one, two := []api.ValueType{api.ValueTypeI32}, []api.ValueType{api.ValueTypeI32, api.ValueTypeI32}
	must(r.NewHostModuleBuilder("host").
		NewFunctionBuilder().WithFunc(reflected).Export("reflected").
		NewFunctionBuilder().WithFunc(reflectedModule).Export("reflected_module").
		NewFunctionBuilder().WithGoFunction(api.GoFunc(raw), two, one).Export("raw").
		NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(rawModule), two, one).Export("raw_module").
		NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(reenter), two, one).Export("reenter").
		Instantiate(background))
	return r
}

// paths returns an instance of paths.wat.
func paths(b *testing.B, config wazero.RuntimeConfig) api.Module {
	return must(withHost(b, config).Instantiate(background, guest(b, "paths")))
}
