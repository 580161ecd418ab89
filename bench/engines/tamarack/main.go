// Tamarack runs a job on Tamarack with its default settings, under a context
// that can be cancelled.
package main

import (
	"context"
	"os"
	"sync"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/bench/child"
	"github.com/tamarack/tamarack/wasi"
	"github.com/tamarack/tamarack/wasm"
)

type engine struct {
	ctx    context.Context
	module *tamarack.Module
	memory func() (*tamarack.Memory, error) // that threads share
}

// mode is set by the linker.
var mode string

func main() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	child.Main(&engine{ctx: ctx, memory: sync.OnceValues(newSharedMemory)})
}

func newSharedMemory() (*tamarack.Memory, error) {
	return tamarack.NewSharedMemory(wasm.MemoryType{Limits: wasm.Limits{Min: 1, Max: 1, HasMax: true}})
}

func (e *engine) Compile(source []byte) error {
	config := tamarack.Config{Checked: mode == "checked", Limits: tamarack.Limits{Memory: tamarack.NoLimit}}
	compiler, err := tamarack.NewEngine(config)
	if err == nil {
		e.module, err = compiler.Compile(e.ctx, source)
	}
	return err
}

func (e *engine) Command(job child.Job) error {
	config := wasi.Config{Args: job.Args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if job.Folder != "" {
		config.Mounts = []wasi.Mount{{Dir: job.Folder, Path: "/"}}
	}
	return wasi.Run(e.ctx, e.module, config)
}

func (e *engine) Invoke(job child.Job) (int64, error) {
	var imports tamarack.Imports
	if job.Threads > 0 {
		memory, err := e.memory()
		if err != nil {
			return 0, err
		}
		imports.Define("env", "memory", memory)
	}
	system, err := wasi.New(wasi.Config{})
	if err != nil {
		return 0, err
	}
	instance, err := system.Instantiate(e.ctx, e.module.Engine().NewStore(), e.module, &imports)
	if err != nil {
		return 0, err
	}
	call, err := tamarack.Func1[int32, int64](instance, job.Invoke)
	if err != nil {
		return 0, err
	}
	return call(e.ctx, job.Size)
}
