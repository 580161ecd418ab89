// Wasmtime runs a job on Wasmtime with its default settings, and with the
// features switched on that the workloads use.
package main

import (
	"errors"
	"sync"

	"github.com/bytecodealliance/wasmtime-go/v48"

	"github.com/tamarack/tamarack/bench/child"
	"github.com/tamarack/tamarack/bench/engines/wasmtime/settings"
)

type engine struct {
	engine *wasmtime.Engine
	module *wasmtime.Module
	memory func() (*wasmtime.Extern, error) // that threads share
}

func main() { child.Main(newEngine()) }

func newEngine() *engine {
	e := &engine{engine: wasmtime.NewEngineWithConfig(settings.AllFeatures())}
	e.memory = sync.OnceValues(e.newSharedMemory)
	return e
}

func (e *engine) Compile(wasm []byte) (err error) {
	e.module, err = wasmtime.NewModule(e.engine, wasm)
	return err
}

func (e *engine) Command(job child.Job) error {
	job.Invoke = "_start"
	_, err := e.call(job)
	if failure, ok := errors.AsType[*wasmtime.Error](err); ok {
		if status, exited := failure.ExitStatus(); exited && status == 0 {
			return nil
		}
	}
	return err
}

func (e *engine) Invoke(job child.Job) (int64, error) {
	result, err := e.call(job, job.Size)
	if err != nil {
		return 0, err
	}
	return result.(int64), nil
}

func (e *engine) call(job child.Job, params ...any) (any, error) {
	wasi := wasmtime.NewWasiConfig()
	wasi.SetArgv(job.Args)
	if job.Folder != "" {
		const writable = true
		if err := wasi.PreopenDir(job.Folder, "/", writable); err != nil {
			return nil, err
		}
	}
	wasi.InheritStdin()
	wasi.InheritStdout()
	wasi.InheritStderr()
	store := wasmtime.NewStore(e.engine)
	store.SetWasi(wasi)
	linker := wasmtime.NewLinker(e.engine)
	if err := linker.DefineWasi(); err != nil {
		return nil, err
	}
	if job.Threads > 0 {
		memory, err := e.memory()
		if err != nil {
			return nil, err
		}
		if err := linker.Define(store, "env", "memory", memory); err != nil {
			return nil, err
		}
	}
	instance, err := linker.Instantiate(store, e.module)
	if err != nil {
		return nil, err
	}
	return instance.GetFunc(store, job.Invoke).Call(store, params...)
}

// newSharedMemory has a module make the memory, as the bindings cannot.
func (e *engine) newSharedMemory() (*wasmtime.Extern, error) {
	wasm, err := wasmtime.Wat2Wasm(`(module (memory (export "memory") 1 1 shared))`)
	if err != nil {
		return nil, err
	}
	module, err := wasmtime.NewModule(e.engine, wasm)
	if err != nil {
		return nil, err
	}
	store := wasmtime.NewStore(e.engine)
	instance, err := wasmtime.NewInstance(store, module, nil)
	if err != nil {
		return nil, err
	}
	return instance.GetExport(store, "memory"), nil
}
