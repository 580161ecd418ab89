// Package assemblyscript provides what AssemblyScript programs import from "env":
//
//   - abort writes its message to the guest's standard error, and exits with the code 255.
//   - trace does nothing, unless a [FunctionExporter] gives it a stream.
//   - seed reads from the guest's source of randomness.
//
// A program built with AssemblyScript's WASI shim needs package wasi_snapshot_preview1 instead.
package assemblyscript

import (
	"context"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/host"
	"github.com/tetratelabs/wazero/internal/system"
)

// Instantiate adds to r a module "env" that has only these functions. For one with more, use
// a [FunctionExporter].
func Instantiate(ctx context.Context, r wazero.Runtime) (api.Closer, error) {
	env := r.NewHostModuleBuilder("env")
	NewFunctionExporter().ExportFunctions(env)
	return env.Instantiate(ctx)
}

// MustInstantiate is like [Instantiate], but panics if that fails.
func MustInstantiate(ctx context.Context, r wazero.Runtime) {
	if _, err := Instantiate(ctx, r); err != nil {
		panic(err)
	}
}

// FunctionExporter adds the functions to a module of the host's own. Each With method returns
// a changed copy.
type FunctionExporter interface {
	// WithAbortMessageDisabled makes abort exit without writing anything.
	WithAbortMessageDisabled() FunctionExporter

	// WithTraceToStdout makes trace write to the guest's standard output.
	WithTraceToStdout() FunctionExporter

	// WithTraceToStderr makes trace write to the guest's standard error.
	WithTraceToStderr() FunctionExporter

	// ExportFunctions adds abort, trace and seed to a builder, which should be that of "env".
	ExportFunctions(wazero.HostModuleBuilder)
}

// NewFunctionExporter returns an exporter of the functions as the package's comment describes them.
func NewFunctionExporter() FunctionExporter {
	return &settings{abortTo: (*system.Context).Stderr}
}

type settings struct {
	abortTo, traceTo stream
}

func (s settings) WithAbortMessageDisabled() FunctionExporter {
	s.abortTo = nil
	return &s
}

func (s settings) WithTraceToStdout() FunctionExporter {
	s.traceTo = (*system.Context).Stdout
	return &s
}

func (s settings) WithTraceToStderr() FunctionExporter {
	s.traceTo = (*system.Context).Stderr
	return &s
}

func (s settings) ExportFunctions(builder wazero.HostModuleBuilder) {
	const i32, f64 = api.ValueTypeI32, api.ValueTypeF64
	env := builder.(host.Exporter)
	env.ExportHostFunc(&host.Func{
		ExportName: "abort",
		Name:       "~lib/builtins/abort",
		Params:     []api.ValueType{i32, i32, i32, i32},
		ParamNames: []string{"message", "fileName", "lineNumber", "columnNumber"},
		Go:         api.GoModuleFunc(s.abort),
	})
	env.ExportHostFunc(&host.Func{
		ExportName: "trace",
		Name:       "~lib/builtins/trace",
		Params:     []api.ValueType{i32, i32, f64, f64, f64, f64, f64},
		ParamNames: []string{"message", "nArgs", "arg0", "arg1", "arg2", "arg3", "arg4"},
		Go:         api.GoModuleFunc(s.trace),
	})
	env.ExportHostFunc(&host.Func{
		ExportName:  "seed",
		Name:        "~lib/builtins/seed",
		Results:     []api.ValueType{f64},
		ResultNames: []string{"rand"},
		Go:          api.GoModuleFunc(seed),
	})
}
