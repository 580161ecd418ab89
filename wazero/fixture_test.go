package wazero_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/internal/wasmtest"
	"github.com/tetratelabs/wazero/sys"
)

// A fixture is a test with a runtime. Its helpers end the test on an error.
type fixture struct {
	*testing.T
	wazero.Runtime
	ctx context.Context
}

const allFeatures = api.CoreFeaturesV2 | experimental.CoreFeaturesThreads | experimental.CoreFeaturesTailCall |
	experimental.CoreFeaturesExceptionHandling

// eachFixture runs a test with the default engine and with the interpreter. Each of changes adjusts the settings.
func eachFixture(t *testing.T, test func(fixture), changes ...func(wazero.RuntimeConfig) wazero.RuntimeConfig) {
	configs := map[string]wazero.RuntimeConfig{"default": wazero.NewRuntimeConfig(), "interpreter": wazero.NewRuntimeConfigInterpreter()}
	for name, config := range configs {
		config = config.WithCoreFeatures(allFeatures)
		for _, change := range changes {
			config = change(config)
		}
		t.Run(name, func(t *testing.T) { test(newFixture(t, config)) })
	}
}

func newFixture(t *testing.T, config wazero.RuntimeConfig) fixture {
	f := fixture{t, wazero.NewRuntimeWithConfig(t.Context(), config), t.Context()}
	t.Cleanup(func() { f.ok(f.Close(f.ctx)) })
	return f
}

func (f fixture) with(ctx context.Context) fixture {
	f.ctx = ctx
	return f
}

func (f fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) compile(text string) wazero.CompiledModule {
	f.Helper()
	compiled, err := f.CompileModule(f.ctx, wasmtest.Binary(f, text))
	f.ok(err)
	return compiled
}

func (f fixture) try(name, text string) (api.Module, error) {
	return f.InstantiateWithConfig(f.ctx, wasmtest.Binary(f, text), wazero.NewModuleConfig().WithName(name))
}

func (f fixture) guest(name, text string) api.Module {
	f.Helper()
	m, err := f.try(name, text)
	f.ok(err)
	return m
}

// env instantiates a host module "env" whose function "f" is fn.
func (f fixture) env(fn any) {
	f.Helper()
	_, err := f.NewHostModuleBuilder("env").NewFunctionBuilder().WithFunc(fn).Export("f").Instantiate(f.ctx)
	f.ok(err)
}

// call returns a function's first result, or zero if it has none.
func (f fixture) call(m api.Module, name string, params ...uint64) uint64 {
	f.Helper()
	results, err := m.ExportedFunction(name).Call(f.ctx, params...)
	f.ok(err)
	return append(results, 0)[0]
}

func (f fixture) fail(m api.Module, name string, params ...uint64) error {
	_, err := m.ExportedFunction(name).Call(f.ctx, params...)
	return err
}

func (f fixture) equal(got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("got %#v, want %#v", got, want)
	}
}

func (f fixture) says(err error, want string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("got the error %v, want one with %q", err, want)
	}
}

func (f fixture) exits(err error, code uint32) {
	f.Helper()
	if _, isBare := err.(*sys.ExitError); !isBare || !errors.Is(err, sys.NewExitError(code)) {
		f.Errorf("got the error %v, want an exit with %d", err, code)
	}
}

// panicOf returns what run panics with, or nil.
func panicOf(run func()) (value any) {
	defer func() { value = recover() }()
	run()
	return nil
}

const memoryFuncs = `
	(func (export "load") (param i32) (result i32) (i32.load (local.get 0)))
	(func (export "store") (param i32 i32) (i32.store (local.get 0) (local.get 1)))
	(func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))`
