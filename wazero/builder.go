package wazero

import (
	"context"
	"slices"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/host"
)

// HostModuleBuilder collects Go functions into a module that guests can import from:
//
//	_, err := r.NewHostModuleBuilder("env").
//		NewFunctionBuilder().WithFunc(func(x, y uint32) uint32 { return x + y }).Export("add").
//		Instantiate(ctx)
//
// Functions are numbered in the order of their first export. Mistakes are reported by Compile
// and Instantiate, whose results later changes to the builder do not affect.
type HostModuleBuilder interface {
	// NewFunctionBuilder starts a function, which its Export adds to the module.
	NewFunctionBuilder() HostFunctionBuilder

	// Compile returns the module, for [Runtime.InstantiateModule] to instantiate any number of times.
	Compile(context.Context) (CompiledModule, error)

	// Instantiate compiles the module and instantiates it under the builder's name.
	Instantiate(context.Context) (api.Module, error)
}

// HostFunctionBuilder describes one function of a [HostModuleBuilder]. Each With method changes
// the builder and returns it. The api.Module that a function receives is the guest that calls it.
type HostFunctionBuilder interface {
	// WithGoFunction makes fn the function, with the given types.
	WithGoFunction(fn api.GoFunction, params, results []api.ValueType) HostFunctionBuilder

	// WithGoModuleFunction is WithGoFunction for a function that needs its caller.
	WithGoModuleFunction(fn api.GoModuleFunction, params, results []api.ValueType) HostFunctionBuilder

	// WithFunc makes an ordinary func the function. Its parameters may start with a
	// context.Context, or with that and an api.Module. The others, and its results, must be of
	// the kinds int32, uint32, int64, uint64, float32, float64 or, for an externref, uintptr.
	//
	// On amd64 and arm64, a call with up to twelve such parameters and one result uses no
	// reflection and allocates nothing.
	WithFunc(any) HostFunctionBuilder

	// WithName sets the name that traces and logs show. The default is the export name.
	WithName(name string) HostFunctionBuilder

	// WithParameterNames names all the parameters that the guest passes.
	WithParameterNames(names ...string) HostFunctionBuilder

	// WithResultNames names all the results.
	WithResultNames(names ...string) HostFunctionBuilder

	// Export adds the function to the module, in place of any other exported as name.
	Export(name string) HostModuleBuilder
}

// NewHostModuleBuilder implements [Runtime].
func (r *runtime) NewHostModuleBuilder(moduleName string) HostModuleBuilder {
	return &moduleBuilder{runtime: r, name: moduleName, positions: map[string]int{}}
}

type moduleBuilder struct {
	runtime   *runtime
	name      string
	funcs     []*host.Func
	positions map[string]int // in funcs, by export name
}

func (b *moduleBuilder) NewFunctionBuilder() HostFunctionBuilder {
	return &functionBuilder{module: b}
}

// ExportHostFunc implements [host.Exporter].
func (b *moduleBuilder) ExportHostFunc(f *host.Func) {
	if position, taken := b.positions[f.ExportName]; taken {
		b.funcs[position] = f
		return
	}
	b.positions[f.ExportName] = len(b.funcs)
	b.funcs = append(b.funcs, f)
}

func (b *moduleBuilder) Compile(ctx context.Context) (CompiledModule, error) {
	funcs, err := host.Compile(b.name, b.funcs, b.runtime.features)
	if err != nil {
		return nil, err
	}
	return b.runtime.compileHost(ctx, b.name, funcs)
}

func (b *moduleBuilder) Instantiate(ctx context.Context) (api.Module, error) {
	compiled, err := b.Compile(ctx)
	if err != nil {
		return nil, err
	}
	return b.runtime.InstantiateModule(ctx, compiled, NewModuleConfig())
}

type functionBuilder struct {
	module *moduleBuilder
	draft  host.Func
}

func (b *functionBuilder) WithGoFunction(fn api.GoFunction, params, results []api.ValueType) HostFunctionBuilder {
	return b.withGo(fn, params, results)
}

func (b *functionBuilder) WithGoModuleFunction(fn api.GoModuleFunction, params, results []api.ValueType) HostFunctionBuilder {
	return b.withGo(fn, params, results)
}

func (b *functionBuilder) WithFunc(fn any) HostFunctionBuilder {
	return b.withGo(fn, nil, nil)
}

func (b *functionBuilder) withGo(fn any, params, results []api.ValueType) HostFunctionBuilder {
	b.draft.Go = fn
	b.draft.Params = slices.Clone(params)
	b.draft.Results = slices.Clone(results)
	return b
}

func (b *functionBuilder) WithName(name string) HostFunctionBuilder {
	b.draft.Name = name
	return b
}

func (b *functionBuilder) WithParameterNames(names ...string) HostFunctionBuilder {
	b.draft.ParamNames = slices.Clone(names)
	return b
}

func (b *functionBuilder) WithResultNames(names ...string) HostFunctionBuilder {
	b.draft.ResultNames = slices.Clone(names)
	return b
}

func (b *functionBuilder) Export(name string) HostModuleBuilder {
	f := b.draft
	f.ExportName = name
	b.module.ExportHostFunc(&f)
	return b.module
}
