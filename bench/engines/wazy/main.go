// Wazy runs a job on wazy, with its fastest settings. A guest cannot be
// cancelled under them.
package main

import (
	"context"
	"runtime"

	"github.com/samyfodil/wazy"
	"github.com/samyfodil/wazy/api"
	"github.com/samyfodil/wazy/imports/wasi_snapshot_preview1"

	"github.com/tamarack/tamarack/bench/child"
	"github.com/tamarack/tamarack/bench/engines/wazeroapi"
)

type engine struct {
	ctx     context.Context
	runtime wazy.Runtime
	module  wazy.CompiledModule
}

func main() { child.Main(newEngine()) }

func newEngine() *engine {
	ctx := api.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	config := wazeroapi.Fastest(wazy.NewRuntimeConfigCompiler())
	e := &engine{ctx: ctx, runtime: wazy.NewRuntimeWithConfig(ctx, config)}
	wasi_snapshot_preview1.MustInstantiate(ctx, e.runtime)
	return e
}

func (e *engine) Compile(wasm []byte) (err error) {
	e.module, err = e.runtime.CompileModule(e.ctx, wasm)
	return err
}

func (e *engine) Command(job child.Job) error {
	config := wazeroapi.ForCommand(wazy.NewModuleConfig(), job.Args)
	if job.Folder != "" {
		config = config.WithFSConfig(wazy.NewFSConfig().WithDirMount(job.Folder, "/"))
	}
	_, err := e.runtime.InstantiateModule(e.ctx, e.module, config)
	return err
}
