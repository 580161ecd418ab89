package tamarack

import (
	"context"

	"github.com/tamarack/tamarack/internal/base/budget"
	lowering "github.com/tamarack/tamarack/internal/compiler/lower"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/engine"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/runtime/interp"
	"github.com/tamarack/tamarack/internal/runtime/native"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

func (e *Engine) processor() *codegen.Target { return native.TargetFor(e.config.Checked) }

func (c Config) machineMaker() func(*store.Store) store.Machine {
	if c.Backend == Native {
		return c.mode().NewMachine
	}
	return interp.NewMachine
}

func (e *Engine) compileCode(ctx context.Context, m *validate.Module) (store.Code, error) {
	if e.config.Backend != Native {
		return e.interpreted(m), nil
	}
	options := e.compileOptions(e.processor())
	if e.config.Lazy && !e.config.Checked {
		// Where the system forbids adding to code that is running, do without.
		if code, err := native.LoadLazily(jit.NewLazy(m, options), e.nativeModule(m)); err == nil {
			return code, nil
		}
	}
	draft := native.Draft{Checked: e.config.Checked}
	defer draft.Discard()
	compiled, err := jit.ModuleIn(ctx, m, options, draft.Allocate)
	if err != nil {
		return nil, err
	}
	return draft.Load(compiled, e.nativeModule(m))
}

func (e *Engine) interpreted(m *validate.Module) store.Code {
	return engine.Interpreted(m, e.semantics(), e.compileMemory())
}

func (e *Engine) compileOptions(processor *codegen.Target) jit.Options {
	return jit.Options{
		Target:      processor,
		Checked:     e.config.Checked,
		SelfPolling: e.config.SelfPolling,
		Verify:      e.config.CheckCompiler,
		Semantics:   e.semantics(),
		Memory:      e.compileMemory(),
	}
}

func (e *Engine) compileMemory() budget.Limit { return budget.Limit(e.config.CompileMemory) }

// hidesTable reports whether m's code calls through tables of its own, in place of table 0.
func (e *Engine) hidesTable(m *validate.Module) bool {
	return e.config.Backend == Native && lowering.HasFixedTable(m)
}

func (e *Engine) semantics() translate.Semantics {
	return translate.Semantics{Fuel: e.config.Fuel != 0, Deterministic: e.config.Deterministic}
}

func (m *Module) waitForCode(ctx context.Context) error {
	if code, ok := m.inner.Code.(*native.Code); ok {
		return code.Wait(ctx)
	}
	return nil
}
