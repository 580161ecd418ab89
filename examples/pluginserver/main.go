// Pluginserver answers each HTTP request in a new instance of a plug-in that it does
// not trust. The plug-in in guest/ is a Go program, which is started once and then
// forked from a snapshot.
//
//	go run ./examples/pluginserver &
//	curl -d '{"customer":"ada","items":[{"price":250,"quantity":3}]}' localhost:8080
//	curl -d '{"misbehave":"spin"}' -H 'Timeout: 50ms' localhost:8080   # or trap, overflow, grow
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/examples/pluginserver/service"
	"github.com/tamarack/tamarack/wasi"
)

var cold = flag.Bool("cold", false, "start the plug-in for each request, rather than fork a snapshot")

func main() { service.Main(prepare) }

// A sandbox makes the instances of one plug-in.
type sandbox struct {
	module   *tamarack.Module
	snapshot *wasi.Snapshot
}

// prepare compiles a plug-in under tight limits, and returns the function that serves its requests.
func prepare(ctx context.Context, wasm []byte) (service.Plugin, error) {
	engine, err := tamarack.NewEngine(tamarack.Config{
		MaxInstances: 1000,
		Limits: tamarack.Limits{
			Memory:        service.MaxMemory,
			Heap:          service.MaxMemory,
			Stack:         service.MaxStack,
			TableElements: 100_000,
			StopAtLimit:   true,
		},
	})
	if err != nil {
		return nil, err
	}
	module, err := engine.Compile(ctx, wasm)
	if err != nil {
		return nil, err
	}
	s := &sandbox{module: module}
	if *cold {
		return s.answer, nil
	}
	if err := s.takeSnapshot(ctx); err != nil {
		return nil, err
	}
	return s.answer, nil
}

// takeSnapshot starts the plug-in, lets it warm up if it can, and captures its state.
func (s *sandbox) takeSnapshot(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, service.MaxTime)
	defer cancel()
	return s.withInstance(ctx, func(system *wasi.System, instance *tamarack.Instance) (err error) {
		if warm, ok := instance.Export("warm").(*tamarack.Func); ok {
			if _, err := warm.Call(ctx); err != nil {
				return err
			}
		}
		s.snapshot, err = system.Snapshot(ctx, instance)
		return err
	})
}

// withInstance lends out a new instance, which has no files, no environment and no threads.
func (s *sandbox) withInstance(ctx context.Context, use func(*wasi.System, *tamarack.Instance) error) error {
	system, err := wasi.New(wasi.Config{MaxThreads: -1})
	if err != nil {
		return err
	}
	defer func() { _ = system.Close() }() // the guest has no files that could fail to close
	store := s.module.Engine().NewStore()
	defer store.Close()

	var instance *tamarack.Instance
	if s.snapshot != nil {
		instance, err = system.Fork(ctx, store, s.snapshot)
	} else {
		instance, err = system.Instantiate(ctx, store, s.module)
	}
	if limit, ok := errors.AsType[*tamarack.LimitError](err); ok && limit.Resource == tamarack.ResourceInstances {
		return service.ErrBusy
	} else if err != nil {
		return err
	}
	return use(system, instance)
}

func (s *sandbox) answer(ctx context.Context, request []byte) (response []byte, err error) {
	err = s.withInstance(ctx, func(_ *wasi.System, instance *tamarack.Instance) error {
		response, err = exchange(ctx, instance, request)
		return err
	})
	return response, err
}

// exchange puts the request in the plug-in's buffer, and finds the response there.
func exchange(ctx context.Context, instance *tamarack.Instance, request []byte) ([]byte, error) {
	buffer, bufferErr := tamarack.Func0[uint32](instance, "buffer")
	handle, handleErr := tamarack.Func1[uint32, uint32](instance, "handle")
	memory, memoryErr := instance.Memory("memory")
	if err := errors.Join(bufferErr, handleErr, memoryErr); err != nil {
		return nil, err
	}
	address, err := buffer(ctx)
	if err != nil {
		return nil, err
	}
	if err := tamarack.WriteBytes(memory, address, request); err != nil {
		return nil, err
	}
	length, err := handle(ctx, uint32(len(request)))
	if err != nil {
		return nil, err
	}
	if length > service.MaxMessage {
		return nil, fmt.Errorf("a response of %d bytes is too long", length)
	}
	return tamarack.ReadBytes(memory, address, length)
}
