package shrink

import (
	"cmp"

	"github.com/tamarack/tamarack/internal/base/budget"
	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// pipeline takes a function's body through the IR and back to wasm.
var pipeline = pass.Pipeline[*worker]{
	{Name: "front end", Passes: []pass.Pass[*worker]{
		{Name: "translate", Run: (*worker).translate, Leaves: ssa.Wasm},
		{Name: "adjust calls", Run: (*worker).adjustCalls, Leaves: ssa.Wasm},
	}},
	{Name: "optimize", OptimizeFor: pass.Size},
	{Name: pass.BackEnd, Passes: []pass.Pass[*worker]{
		{Name: "emit wasm", Run: (*worker).emit},
	}},
}

// A worker rewrites one function after another, reusing its buffers.
type worker struct {
	*rewriting
	pass.State
	translator translate.Translator
	backend    wasmbackend.Backend
	scanner    scanner

	// The back end gives one of these.
	made    function
	refusal error
}

// compile returns the new body of the current function.
func (w *worker) compile() (made function, err error) {
	index := w.FuncIndex
	w.Settings = w.settings
	job := budget.Job{
		Index: index,
		Do: func() {
			err = pipeline.Run(w)
			if err == nil {
				made, err = w.made, w.refusal
			}
		},
		Forget: func() { *w = worker{rewriting: w.rewriting, State: pass.State{FuncIndex: index}} },
	}
	stopped := w.source.Metered(w.ctx, w.source.Account, &w.Func, job)
	return made, cmp.Or(stopped, err)
}

func (w *worker) translate() { w.translator.Function(w.source, w.FuncIndex, &w.Func) }

// backEndBytes is about how much memory the back end takes for each instruction of the IR.
const backEndBytes = 256

func (w *worker) emit() {
	w.Func.Meter.Hold(budget.MachineInstructions, backEndBytes*int64(len(w.Func.Insts)))
	code, err := w.backend.Function(w.target, w.FuncIndex, &w.Func)
	w.refusal = err
	if err != nil {
		return
	}
	body := wasm.Func{Type: w.target.FuncTypes[w.FuncIndex], Locals: code.Locals, Body: wasm.Expr{Code: code.Body}}
	w.made = w.scanner.scan(body)
	w.made.rewritten = true
	w.Func.Meter.Keep(w.made.size())
}
