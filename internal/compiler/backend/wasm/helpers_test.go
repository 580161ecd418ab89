package wasm_test

import (
	"testing"

	"github.com/tamarack/tamarack"
	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/ssa"
)

func declare(t *testing.T, source string) *wasmbackend.Module {
	t.Helper()
	m, err := wat.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	wasmbackend.DeclareBlockTypes(m)
	valid, err := validate.Declarations(m)
	if err != nil {
		t.Fatal(err)
	}
	return &wasmbackend.Module{Module: valid}
}

// encode returns m, which imports no functions, with f as its first.
func encode(t *testing.T, b *wasmbackend.Backend, m *wasmbackend.Module, f *ssa.Func) []byte {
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
