// Package wasi_snapshot_preview1 is the host module of WASI preview 1, which programs built
// from C, Rust, Go or Zig import for their files, clocks and standard streams. Instantiate it once
// in a runtime, before those:
//
//	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
//	module, err := runtime.InstantiateWithConfig(ctx, binary, config)
//
// Each guest sees what its own [wazero.ModuleConfig] grants. One that calls proc_exit is closed,
// and the call into it ends with a *sys.ExitError.
package wasi_snapshot_preview1

import (
	"context"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/host"
)

// ModuleName is the name that guests import the functions from.
const ModuleName = "wasi_snapshot_preview1"

// Instantiate adds the module to r. Closing the result, or r, removes it.
func Instantiate(ctx context.Context, r wazero.Runtime) (api.Closer, error) {
	return NewBuilder(r).Instantiate(ctx)
}

// MustInstantiate is like [Instantiate], but panics if that fails, as it does the second time.
func MustInstantiate(ctx context.Context, r wazero.Runtime) {
	if _, err := Instantiate(ctx, r); err != nil {
		panic(err)
	}
}

// A Builder makes the module. Only [NewBuilder] makes one.
type Builder interface {
	// Compile returns the module, to be instantiated under any name.
	Compile(context.Context) (wazero.CompiledModule, error)
	// Instantiate is like the function [Instantiate].
	Instantiate(context.Context) (api.Closer, error)
}

// NewBuilder returns a Builder for r.
func NewBuilder(r wazero.Runtime) Builder { return builder{r} }

type builder struct{ runtime wazero.Runtime }

func (b builder) module() wazero.HostModuleBuilder {
	module := b.runtime.NewHostModuleBuilder(ModuleName)
	exporter{}.ExportFunctions(module)
	return module
}

func (b builder) Compile(ctx context.Context) (wazero.CompiledModule, error) {
	return b.module().Compile(ctx)
}

func (b builder) Instantiate(ctx context.Context) (api.Closer, error) {
	return b.module().Instantiate(ctx)
}

// A FunctionExporter adds the functions to a host module of your own, which may have another
// name. A function that you export afterwards replaces WASI's of the same name. Only
// [NewFunctionExporter] makes one.
type FunctionExporter interface {
	// ExportFunctions adds all the functions.
	ExportFunctions(wazero.HostModuleBuilder)
}

// NewFunctionExporter returns a FunctionExporter.
func NewFunctionExporter() FunctionExporter { return exporter{} }

type exporter struct{}

func (exporter) ExportFunctions(module wazero.HostModuleBuilder) {
	for _, f := range functions() {
		module.(host.Exporter).ExportHostFunc(f)
	}
}
