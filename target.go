package tamarack

import "github.com/tamarack/tamarack/internal/compiler/machine/codegen"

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
	if e.config.SelfPolling {
		target += " self-polling"
	}
	if e.config.Fuel != 0 {
		target += " fuel"
	}
	if e.config.Deterministic {
		target += " deterministic"
	}
	return target
}
