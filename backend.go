package tamarack

import (
	"context"
	"fmt"

	"github.com/tamarack/tamarack/internal/backend/codegen"
	"github.com/tamarack/tamarack/internal/compile"
	"github.com/tamarack/tamarack/internal/interp"
	lowering "github.com/tamarack/tamarack/internal/lower"
	"github.com/tamarack/tamarack/internal/native"
	codeobject "github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/store"
	"github.com/tamarack/tamarack/internal/translate"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

// Backends returns the backends that can run here, fastest first.
func Backends() []Backend {
	if native.Supported() {
		return []Backend{Native, Interpreter}
	}
	return []Backend{Interpreter}
}

func (c Config) isChecked() bool { return c.Backend == Native && (c.Checked || native.NeedsChecks()) }

func (e *Engine) processor() *codegen.Target { return native.TargetFor(e.config.Checked) }

func (e *Engine) newMachine(s *store.Store) store.Machine {
	if e.config.Checked {
		return native.NewCheckedMachine(s)
	}
	if e.config.Backend == Native {
		return native.NewMachine(s)
	}
	return interp.NewMachine(s)
}

func (e *Engine) compileCode(ctx context.Context, m *validate.Module) (store.Code, error) {
	if e.config.Backend != Native {
		return interp.Compile(m, e.semantics()), nil
	}
	options := compile.Options{Target: e.processor(), Checked: e.config.Checked, Check: e.config.CheckCompiler, Semantics: e.semantics()}
	if e.config.Lazy && !e.config.Checked {
		// Where the system forbids adding to code that is running, do without.
		if code, err := native.LoadLazily(compile.NewLazy(m, options), e.nativeModule(m)); err == nil {
			return code, nil
		}
	}
	compiled, err := compile.Module(ctx, m, options)
	if err != nil {
		return nil, err
	}
	return native.Load(compiled, e.nativeModule(m))
}

// hidesTable reports whether m's code calls through tables of its own, in place of table 0.
func (e *Engine) hidesTable(m *validate.Module) bool {
	return e.config.Backend == Native && lowering.HasFixedTable(m)
}

// target names all that saved code depends on, besides the build.
func (e *Engine) target() string {
	if e.config.Backend == Native {
		return e.targetFor(e.processor())
	}
	return e.targetFor(nil)
}

// loadableTargets names all saved code that e can run.
func (e *Engine) loadableTargets() []string {
	if e.config.Backend == Native && e.processor().Baseline != nil {
		return []string{e.target(), e.targetFor(e.processor().Baseline)}
	}
	return []string{e.target()}
}

// targetFor is target for a processor, or with nil for the interpreter.
func (e *Engine) targetFor(processor *codegen.Target) string {
	target := string(Interpreter)
	if processor != nil {
		target = string(Native) + " " + processor.Features
	}
	if e.config.Checked {
		target += " checked"
	}
	if e.config.Fuel != 0 {
		target += " fuel"
	}
	if e.config.Deterministic {
		target += " deterministic"
	}
	return target
}

func (e *Engine) semantics() translate.Semantics {
	return translate.Semantics{Fuel: e.config.Fuel != 0, Deterministic: e.config.Deterministic}
}

// savedCode is empty for the interpreter, which translates as it goes.
func (m *Module) savedCode() ([]byte, error) {
	if code, ok := m.inner.Code.(*native.Code); ok {
		return code.AppendBinary(nil)
	}
	return nil, nil
}

func (e *Engine) loadCode(m *validate.Module, saved []byte, fromCache bool) (store.Code, error) {
	if e.config.Backend != Native {
		return interp.Compile(m, e.semantics()), nil
	}
	var compiled codeobject.Module
	if err := compiled.UnmarshalBinary(saved); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	from := e.nativeModule(m)
	from.InFile = fromCache
	return native.Load(&compiled, from)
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
