package assemblyscript_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/assemblyscript"
	"github.com/tetratelabs/wazero/internal/wasmtest"
	"github.com/tetratelabs/wazero/sys"
)

// The addresses of the strings in memory.
const (
	greeting = 4
	fileName = 20
	oddSize  = 36
	tooLong  = 44
)

const memory = `(memory 1)
	(data (i32.const 0) "\08\00\00\00" "h\00\e9\00\3d\d8\00\de")
	(data (i32.const 16) "\02\00\00\00" "f\00")
	(data (i32.const 32) "\01\00\00\00")
	(data (i32.const 40) "\00\00\01\00")`

type guest struct {
	api.Module
	stdout, stderr strings.Builder
}

func newGuest(t *testing.T, exporter assemblyscript.FunctionExporter, memory string) *guest {
	r := wazero.NewRuntime(t.Context())
	t.Cleanup(func() { _ = r.Close(context.Background()) })
	if exporter == nil {
		assemblyscript.MustInstantiate(t.Context(), r)
	} else {
		env := r.NewHostModuleBuilder("env")
		exporter.ExportFunctions(env)
		if _, err := env.Instantiate(t.Context()); err != nil {
			t.Fatal(err)
		}
	}

	g := new(guest)
	random := strings.NewReader("\x01\x02\x03\x04\x05\x06\x07\x08\x09")
	config := wazero.NewModuleConfig().WithStdout(&g.stdout).WithStderr(&g.stderr).WithRandSource(random)
	var err error
	g.Module, err = r.InstantiateWithConfig(t.Context(), wasmtest.Binary(t, `(module
		(import "env" "abort" (func $abort (param i32 i32 i32 i32)))
		(import "env" "trace" (func $trace (param i32 i32 f64 f64 f64 f64 f64)))
		(import "env" "seed" (func $seed (result f64)))
		`+memory+`
		(func (export "abort") (param i32 i32)
			(call $abort (local.get 0) (local.get 1) (i32.const 3) (i32.const -1))
			unreachable)
		(func (export "trace") (param i32 i32)
			(call $trace (local.get 0) (local.get 1) (f64.const 1) (f64.const 2.5) (f64.const -3) (f64.const 1e30) (f64.const 5)))
		(func (export "seed") (result f64) (call $seed)))`), config)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestAbort(t *testing.T) {
	silent := assemblyscript.NewFunctionExporter().WithAbortMessageDisabled()
	for name, c := range map[string]struct {
		exporter      assemblyscript.FunctionExporter
		memory        string
		message, file uint64
		want          string
	}{
		"default":      {nil, memory, greeting, fileName, "hé😀 at f:3:4294967295\n"},
		"disabled":     {silent, memory, greeting, fileName, ""},
		"null message": {nil, memory, 0, fileName, ""},
		"odd size":     {nil, memory, oddSize, fileName, ""},
		"too long":     {nil, memory, greeting, tooLong, ""},
		"no memory":    {nil, "", greeting, fileName, ""},
	} {
		g := newGuest(t, c.exporter, c.memory)
		_, err := g.ExportedFunction("abort").Call(t.Context(), c.message, c.file)
		if !errors.Is(err, sys.NewExitError(255)) || !g.IsClosed() || g.stderr.String() != c.want {
			t.Errorf("%s: wrote %q and ended with %v", name, g.stderr.String(), err)
		}
	}
}

func TestTrace(t *testing.T) {
	off := assemblyscript.NewFunctionExporter()
	for _, c := range []struct {
		exporter       assemblyscript.FunctionExporter
		message, count uint64
		stdout, stderr string
	}{
		{off.WithTraceToStdout(), greeting, 0, "trace: hé😀\n", ""},
		{off.WithTraceToStdout(), fileName, 2, "trace: f 1,2.5\n", ""},
		{off.WithTraceToStderr(), fileName, 1 << 31, "", "trace: f 1,2.5,-3,1e+30,5\n"},
		{off.WithTraceToStdout(), tooLong, 1, "", ""},
		{off, greeting, 1, "", ""},
	} {
		g := newGuest(t, c.exporter, memory)
		_, err := g.ExportedFunction("trace").Call(t.Context(), c.message, c.count)
		if err != nil || g.stdout.String() != c.stdout || g.stderr.String() != c.stderr {
			t.Errorf("got %q, %q and %v, want %q and %q", g.stdout.String(), g.stderr.String(), err, c.stdout, c.stderr)
		}
	}
}

func TestSeed(t *testing.T) {
	seed := newGuest(t, nil, "").ExportedFunction("seed")
	results, err := seed.Call(t.Context())
	if err != nil || results[0] != 0x0807060504030201 {
		t.Errorf("got %x, %v", results, err)
	}
	_, err = seed.Call(t.Context())
	if err == nil || !strings.HasPrefix(err.Error(), "error reading random seed: unexpected EOF") {
		t.Errorf("with one byte left: %v", err)
	}
}
