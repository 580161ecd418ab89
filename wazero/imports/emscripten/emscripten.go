// Package emscripten provides what Emscripten's standalone programs import from "env":
// emscripten_notify_memory_growth, _emscripten_throw_longjmp and the invoke functions.
// Such programs usually need package wasi_snapshot_preview1 too.
package emscripten

import (
	"context"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/host"
)

const moduleName = "env"

// InstantiateForModule adds to r a module "env" with those of this package's functions that
// guest imports. For one with more, use [NewFunctionExporterForModule].
func InstantiateForModule(ctx context.Context, r wazero.Runtime, guest wazero.CompiledModule) (api.Closer, error) {
	exporter, err := NewFunctionExporterForModule(guest)
	if err != nil {
		return nil, err
	}
	return instantiate(ctx, r, exporter)
}

// Instantiate adds to r a module "env" that has only emscripten_notify_memory_growth.
//
// Deprecated: Use [InstantiateForModule], which provides the invoke functions too.
func Instantiate(ctx context.Context, r wazero.Runtime) (api.Closer, error) {
	return instantiate(ctx, r, NewFunctionExporter())
}

// MustInstantiate is like [Instantiate], but panics if that fails.
//
// Deprecated: Use [InstantiateForModule], which provides the invoke functions too.
func MustInstantiate(ctx context.Context, r wazero.Runtime) {
	if _, err := Instantiate(ctx, r); err != nil {
		panic(err)
	}
}

func instantiate(ctx context.Context, r wazero.Runtime, exporter FunctionExporter) (api.Closer, error) {
	env := r.NewHostModuleBuilder(moduleName)
	exporter.ExportFunctions(env)
	return env.Instantiate(ctx)
}

// FunctionExporter adds Emscripten's functions to a module of the host's own.
type FunctionExporter interface {
	// ExportFunctions adds the functions to a builder, which should be that of "env".
	ExportFunctions(wazero.HostModuleBuilder)
}

// NewFunctionExporter returns an exporter of only emscripten_notify_memory_growth.
// Most programs need [NewFunctionExporterForModule].
func NewFunctionExporter() FunctionExporter { return funcList{notifyMemoryGrowth} }

// NewFunctionExporterForModule returns an exporter of those of this package's functions that
// guest imports. It fails if an invoke function cannot take an index into the table.
func NewFunctionExporterForModule(guest wazero.CompiledModule) (FunctionExporter, error) {
	var funcs funcList
	for _, def := range guest.ImportedFunctions() {
		module, name, _ := def.Import()
		switch {
		case module != moduleName:
		case name == notifyMemoryGrowth.ExportName:
			funcs = append(funcs, notifyMemoryGrowth)
		case name == throwLongjmp.ExportName:
			funcs = append(funcs, throwLongjmp)
		case strings.HasPrefix(name, "invoke_"):
			invoke, err := newInvoke(name, def.ParamTypes(), def.ResultTypes())
			if err != nil {
				return nil, err
			}
			funcs = append(funcs, invoke)
		}
	}
	return funcs, nil
}

type funcList []*host.Func

func (funcs funcList) ExportFunctions(builder wazero.HostModuleBuilder) {
	env := builder.(host.Exporter)
	for _, f := range funcs {
		env.ExportHostFunc(f)
	}
}

// notifyMemoryGrowth lets a JavaScript host renew its views. Here there is nothing to do.
var notifyMemoryGrowth = &host.Func{
	ExportName: "emscripten_notify_memory_growth",
	Params:     []api.ValueType{api.ValueTypeI32},
	ParamNames: []string{"memory_index"},
	Go:         api.GoModuleFunc(func(context.Context, api.Module, []uint64) {}),
}
