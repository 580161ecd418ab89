package tamarack

import (
	"context"

	"github.com/tamarack/tamarack/internal/compile"
	"github.com/tamarack/tamarack/internal/interp"
	"github.com/tamarack/tamarack/internal/native"
	codeobject "github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/store"
	"github.com/tamarack/tamarack/internal/wasm/validate"
	"github.com/tamarack/tamarack/wasm"
)

// Backends returns the backends that can run here, fastest first.
func Backends() []Backend {
	if native.Supported() {
		return []Backend{Native, Interpreter}
	}
	return []Backend{Interpreter}
}

func (e *Engine) newMachine(s *store.Store) store.Machine {
	if e.config.Backend == Native {
		return native.NewMachine(s)
	}
	return interp.NewMachine(s)
}

func (e *Engine) compileCode(ctx context.Context, m *validate.Module) (store.Code, error) {
	if e.config.Backend != Native {
		return interp.Compile(m), nil
	}
	compiled, err := compile.Module(ctx, m, compile.Options{Check: e.config.CheckCompiler})
	if err != nil {
		return nil, err
	}
	return native.Load(compiled, m.Imported[wasm.ExternFunc])
}

// target names all that saved code depends on, besides the build.
func (e *Engine) target() string {
	if e.config.Backend == Native {
		return string(Native) + " " + native.Features
	}
	return string(Interpreter)
}

// savedCode is empty for the interpreter, which translates as it goes.
func (m *Module) savedCode() ([]byte, error) {
	if code, ok := m.inner.Code.(*native.Code); ok {
		return code.AppendBinary(nil)
	}
	return nil, nil
}

func (e *Engine) loadCode(m *validate.Module, saved []byte) (store.Code, error) {
	if e.config.Backend != Native {
		return interp.Compile(m), nil
	}
	var compiled codeobject.Module
	if err := compiled.UnmarshalBinary(saved); err != nil {
		return nil, err
	}
	return native.Load(&compiled, m.Imported[wasm.ExternFunc])
}
