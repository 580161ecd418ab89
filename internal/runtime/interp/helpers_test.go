package interp_test

import (
	"testing"

	"github.com/tamarack/tamarack"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compile(t testing.TB, source string) *tamarack.Module {
	t.Helper()
	engine := must(tamarack.NewEngine(tamarack.Config{Backend: tamarack.Interpreter}))
	m, err := engine.Compile(t.Context(), []byte(source))
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	return m
}

// instantiate gives m the externs that it imports from "host".
func instantiate(t testing.TB, m *tamarack.Module, host map[string]tamarack.Extern) *tamarack.Instance {
	t.Helper()
	var imports tamarack.Imports
	for name, extern := range host {
		imports.Define("host", name, extern)
	}
	instance := must(m.Instantiate(t.Context(), &imports))
	t.Cleanup(func() { _ = instance.Close() })
	return instance
}
