// Server is the example's plug-in server on wazy.
package main

import (
	"context"
	"crypto/rand"

	"github.com/samyfodil/wazy"
	"github.com/samyfodil/wazy/api"
	"github.com/samyfodil/wazy/imports/wasi_snapshot_preview1"

	"github.com/tamarack/tamarack/bench/engines/pooled"
	"github.com/tamarack/tamarack/bench/engines/wazeroapi"
	"github.com/tamarack/tamarack/examples/pluginserver/service"
)

func main() { service.Main(prepare) }

func prepare(ctx context.Context, wasm []byte) (service.Plugin, error) {
	runtime := wazy.NewRuntimeWithConfig(ctx, wazy.NewRuntimeConfigCompiler().
		WithMemoryLimitPages(service.MaxMemory>>16).WithDebugInfoEnabled(false))
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	module, err := runtime.CompileModule(ctx, wasm)
	config := wazy.NewModuleConfig().WithName("").WithStartFunctions("_initialize").
		WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader)
	return func(ctx context.Context, request []byte) ([]byte, error) {
		memory := pooled.Take()
		defer memory.Recycle()
		ctx = api.WithMemoryAllocator(ctx, api.MemoryAllocatorFunc(func(_, _ uint64) api.LinearMemory { return memory }))
		instance, err := runtime.InstantiateModule(ctx, module, config)
		if err != nil {
			return nil, err
		}
		defer func() { _ = instance.Close(ctx) }()
		return wazeroapi.Exchange(ctx, instance.ExportedFunction("buffer"), instance.ExportedFunction("handle"), instance.Memory(), request)
	}, err
}
