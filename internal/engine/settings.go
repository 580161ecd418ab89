package engine

import (
	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/runtime/cache"
	"github.com/tamarack/tamarack/internal/runtime/interp"
	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// Settings decide which code a module gets. The public Config describes each of them.
type Settings struct {
	Native bool // machine code, rather than the interpreter
	// Mode says whether machine code relies on guard pages and signals, or is checked: tests its
	// own bounds. The interpreter leaves it zero.
	Mode      fiber.Mode
	Unguarded bool // see Variant
	Semantics translate.Semantics
	Refused   wasm.Features // those that a module may not use
	Memory    budget.Limit  // for compiling one module
	Verify    bool          // check the compiler's work after each pass
	Workers   int           // at most, if above zero
	Lazy      bool
	PerfMap   bool
	Cache     cache.Cache // none if its Dir is empty
}

// NewMachine makes a machine that runs code compiled under these settings.
func (s *Settings) NewMachine(owner *store.Store) store.Machine {
	if s.Native {
		return s.Mode.NewMachine(owner)
	}
	return interp.NewMachine(owner)
}

func (s *Settings) checked() bool { return s.Mode != fiber.Guarded }

// processor returns what the code is compiled for, or nil for the interpreter.
func (s *Settings) processor() *codegen.Target {
	if !s.Native {
		return nil
	}
	return HostTarget(s.checked())
}

func (s *Settings) compilerOptions(processor *codegen.Target) jit.Options {
	return jit.Options{
		Target:      processor,
		Checked:     s.checked(),
		SelfPolling: s.Mode == fiber.SelfPolling,
		Unguarded:   s.Unguarded,
		Verify:      s.Verify,
		Semantics:   s.Semantics,
		Memory:      s.Memory,
		Workers:     s.Workers,
	}
}
