// Wazero runs a job on wazero, with its fastest settings. A guest cannot be
// cancelled under them.
package main

import (
	"context"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/tamarack/tamarack/bench/child"
	"github.com/tamarack/tamarack/bench/engines/wazeroapi"
)

type engine struct {
	ctx     context.Context
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

func main() { child.Main(newEngine()) }

func newEngine() *engine {
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	config := wazeroapi.Fastest(wazero.NewRuntimeConfigCompiler())
	e := &engine{ctx: ctx, runtime: wazero.NewRuntimeWithConfig(ctx, config)}
	wasi_snapshot_preview1.MustInstantiate(ctx, e.runtime)
	return e
}

func (e *engine) Compile(wasm []byte) (err error) {
	e.module, err = e.runtime.CompileModule(e.ctx, wasm)
	return err
}

func (e *engine) Command(job child.Job) error {
	config := wazeroapi.ForCommand(wazero.NewModuleConfig(), job.Args)
	if job.Folder != "" {
		config = config.WithFSConfig(wazero.NewFSConfig().WithDirMount(job.Folder, "/"))
	}
	_, err := e.runtime.InstantiateModule(e.ctx, e.module, config)
	return err
}
