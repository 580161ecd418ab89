package engine

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
)

// label names all that saved code depends on, besides the build. A compiled file carries its
// label as its Target, and is refused under any other. A nil processor is the interpreter.
func (s *Settings) label(processor *codegen.Target) string {
	label := "interpreter"
	if processor != nil {
		label = "native " + processor.Features
	}
	if s.checked() {
		label += " checked"
	}
	if s.Mode == fiber.SelfPolling {
		label += " self-polling"
	}
	if s.Unguarded {
		label += " unguarded"
	}
	if s.Semantics.Fuel {
		label += " fuel"
	}
	if s.Semantics.Deterministic {
		label += " deterministic"
	}
	if s.Semantics.Listen != "" {
		label += fmt.Sprintf(" listened %x", s.Semantics.Listen)
	}
	return label
}

// runnableLabels returns the labels of all saved code that runs under these settings.
func (s *Settings) runnableLabels() []string {
	processor := s.processor()
	labels := []string{s.label(processor)}
	if processor != nil && processor.Baseline != nil {
		labels = append(labels, s.label(processor.Baseline))
	}
	return labels
}
