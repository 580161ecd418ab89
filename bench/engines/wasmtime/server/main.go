// Server is the example's plug-in server on Wasmtime, with its pooling allocator,
// copy-on-write images, and epochs for deadlines.
package main

import (
	"context"
	"errors"
	"time"

	"github.com/bytecodealliance/wasmtime-go/v48"

	"github.com/tamarack/tamarack/bench/engines/wasmtime/settings"
	"github.com/tamarack/tamarack/examples/pluginserver/service"
)

const epoch = time.Millisecond

func main() { service.Main(prepare) }

func prepare(_ context.Context, wasm []byte) (service.Plugin, error) {
	config := settings.Pooling(service.MaxMemory)
	config.SetEpochInterruption(true)
	config.SetMaxWasmStack(service.MaxStack)
	engine := wasmtime.NewEngineWithConfig(config)
	module, err := wasmtime.NewModule(engine, wasm)
	if err != nil {
		return nil, err
	}
	go func() {
		for range time.Tick(epoch) {
			engine.IncrementEpoch()
		}
	}()
	linker := wasmtime.NewLinker(engine)
	return func(ctx context.Context, request []byte) ([]byte, error) {
		store := wasmtime.NewStore(engine)
		defer store.Close()
		deadline, _ := ctx.Deadline()
		store.SetEpochDeadline(uint64(max(time.Until(deadline), 0)/epoch) + 1)
		store.Limiter(service.MaxMemory, -1, -1, -1, -1)
		store.SetWasi(wasmtime.NewWasiConfig())
		instance, err := linker.Instantiate(store, module)
		if err != nil {
			return nil, err
		}
		response, err := exchange(store, instance, request)
		if trap, ok := errors.AsType[*wasmtime.Trap](err); ok && trap.Code() != nil && *trap.Code() == wasmtime.Interrupt {
			return nil, context.DeadlineExceeded
		}
		return response, err
	}, linker.DefineWasi()
}

func exchange(store *wasmtime.Store, instance *wasmtime.Instance, request []byte) ([]byte, error) {
	if _, err := instance.GetFunc(store, "_initialize").Call(store); err != nil {
		return nil, err
	}
	address, err := instance.GetFunc(store, "buffer").Call(store)
	if err != nil {
		return nil, err
	}
	memory := instance.GetExport(store, "memory").Memory()
	copy(memory.UnsafeData(store)[address.(int32):], request)
	length, err := instance.GetFunc(store, "handle").Call(store, int32(len(request)))
	if err != nil {
		return nil, err
	}
	return append([]byte(nil), memory.UnsafeData(store)[address.(int32):][:length.(int32)]...), nil
}
