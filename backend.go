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

func scalarEntry(f *store.FuncName) scalarFunc {
	if entry := native.NewEntry(f); entry != nil {
		return entry
	}
	return f
}

func (e *Engine) compileCode(ctx context.Context, m *validate.Module) (store.Code, error) {
	if e.config.Backend != Native {
		return interp.Compile(m), nil
	}
	options := compile.Options{Target: native.Target, Check: e.config.CheckCompiler}
	if e.config.Lazy {
		// Where the system forbids adding to code that is running, do without.
		if code, err := native.LoadLazily(compile.NewLazy(m, options), m.Imported[wasm.ExternFunc]); err == nil {
			return code, nil
		}
	}
	compiled, err := compile.Module(ctx, m, options)
	if err != nil {
		return nil, err
	}
	return native.Load(compiled, m.Imported[wasm.ExternFunc])
}

// target names all that saved code depends on, besides the build.
func (e *Engine) target() string {
	if e.config.Backend == Native {
		return string(Native) + " " + native.Target.Features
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

// Wait returns once all that [Config.Lazy] left to the background is done: every
// function is compiled, and the code is in the cache if there is one. A process that
// ends before that loses the work.
func (m *Module) Wait(ctx context.Context) error {
	if code, ok := m.inner.Code.(*native.Code); ok {
		if err := code.Wait(ctx); err != nil || m.cached == nil {
			return err
		}
		select {
		case <-m.cached:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
