package wasm_test

import (
	"testing"

	"github.com/tamarack/tamarack"
	backend "github.com/tamarack/tamarack/internal/backend/wasm"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/text"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

func declare(t *testing.T, source string) *backend.Module {
	t.Helper()
	m, err := text.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	backend.DeclareBlockTypes(m)
	valid, err := validate.Declarations(m)
	if err != nil {
		t.Fatal(err)
	}
	return &backend.Module{Module: valid}
}

// encode returns m, which imports no functions, with f as its first.
func encode(t *testing.T, b *backend.Backend, m *backend.Module, f *ir.Func) []byte {
	t.Helper()
	code, err := b.Function(m, 0, f)
	if err != nil {
		t.Fatal(err)
	}
	m.Funcs[0].Locals, m.Funcs[0].Body.Code = code.Locals, code.Body
	return binary.Encode(m.Module.Module)
}

func interpreter(t *testing.T) *tamarack.Engine {
	t.Helper()
	engine, err := tamarack.NewEngine(tamarack.Config{Backend: tamarack.Interpreter})
	if err != nil {
		t.Fatal(err)
	}
	return engine
}
