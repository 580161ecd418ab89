package wasi_test

import (
	"errors"
	"os"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eachBackend(t *testing.T, test func(*testing.T, *tamarack.Engine)) {
	for _, backend := range tamarack.Backends() {
		engine, err := tamarack.NewEngine(tamarack.Config{Backend: backend})
		must(t, err)
		t.Run(string(backend), func(t *testing.T) { test(t, engine) })
	}
}

func defaultEngine(t testing.TB) *tamarack.Engine {
	engine, err := tamarack.NewEngine(tamarack.Config{})
	must(t, err)
	return engine
}

func compileFile(t testing.TB, engine *tamarack.Engine, path string) *tamarack.Module {
	t.Helper()
	source, err := os.ReadFile(path)
	must(t, err)
	module, err := engine.Compile(t.Context(), source)
	must(t, err)
	return module
}

// instantiate returns a guest that lasts as long as the test.
func instantiate(t testing.TB, module *tamarack.Module, config wasi.Config, imports ...*tamarack.Imports) (*wasi.System, *tamarack.Instance) {
	t.Helper()
	system, err := wasi.New(config)
	must(t, err)
	store := module.Engine().NewStore()
	t.Cleanup(func() { must(t, errors.Join(system.Close(), store.Close())) })
	instance, err := system.Instantiate(t.Context(), store, module, imports...)
	must(t, err)
	return system, instance
}

func export(t testing.TB, instance *tamarack.Instance, name string) *tamarack.Func {
	t.Helper()
	f, err := instance.Func(name)
	must(t, err)
	return f
}

// exitCode fails the test on anything but a return or an exit.
func exitCode(t testing.TB, err error) uint32 {
	t.Helper()
	if exit, ok := errors.AsType[*tamarack.ExitError](err); ok {
		return exit.Code
	}
	must(t, err)
	return 0
}
