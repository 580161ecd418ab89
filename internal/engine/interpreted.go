package engine

import (
	"context"
	"sync"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/runtime/interp"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Interpreted returns the interpreter's code for m. Each function is translated on its first
// call, with no optimization.
func Interpreted(m *validate.Module, semantics translate.Semantics, memory budget.Limit) store.Code {
	options := translate.Options{Semantics: semantics, Memory: memory}
	return interp.Compile(m, frontEnd{translate.NewModule(m, options)})
}

// A frontEnd supplies the interpreter with the IR of one module's functions.
type frontEnd struct{ module *translate.Module }

var translators = sync.Pool{New: func() any { return new(translate.Translator) }}

// Translate implements interp.Source.
func (s frontEnd) Translate(ctx context.Context, f *ssa.Func, then budget.Job) error {
	translator := translators.Get().(*translate.Translator)
	job := budget.Job{
		Index: then.Index,
		Do: func() {
			translator.Function(s.module, then.Index, f)
			then.Do()
		},
		Forget: func() {
			*translator = translate.Translator{}
			then.Forget()
		},
	}
	if err := s.module.Metered(ctx, s.module.Account, f, job); err != nil {
		return err // A translator that was cut short is unfit for reuse.
	}
	translators.Put(translator)
	return nil
}
