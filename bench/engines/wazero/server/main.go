// Server is the example's plug-in server on wazero.
package main

import (
	"context"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/tamarack/tamarack/bench/engines/pooled"
	"github.com/tamarack/tamarack/bench/engines/wazeroapi"
	"github.com/tamarack/tamarack/examples/pluginserver/service"
)

func main() { service.Main(prepare) }

func prepare(ctx context.Context, wasm []byte) (service.Plugin, error) {
	settings := wazeroapi.Limited(wazero.NewRuntimeConfigCompiler(), service.MaxMemory).WithCloseOnContextDone(true)
	runtime := wazero.NewRuntimeWithConfig(ctx, settings)
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	module, err := runtime.CompileModule(ctx, wasm)
	config := wazeroapi.ForPlugin(wazero.NewModuleConfig())
	return func(ctx context.Context, request []byte) ([]byte, error) {
		memory := pooled.Take()
		defer memory.Recycle()
		allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return memory })
		ctx = experimental.WithMemoryAllocator(ctx, allocator)
		instance, err := runtime.InstantiateModule(ctx, module, config)
		if err != nil {
			return nil, err
		}
		defer func() { _ = instance.Close(ctx) }()
		return wazeroapi.Exchange(ctx, instance, request)
	}, err
}
