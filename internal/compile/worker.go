package compile

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/tamarack/tamarack/internal/backend/codegen"
	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/lower"
	"github.com/tamarack/tamarack/internal/mach"
	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/opt"
	"github.com/tamarack/tamarack/internal/regalloc"
	"github.com/tamarack/tamarack/internal/translate"
	"github.com/tamarack/tamarack/internal/wasm/validate"
	"github.com/tamarack/tamarack/wasm"
)

// A worker compiles one function after another. All its buffers are reused, so it
// allocates little besides its results.
type worker struct {
	*unit
	index uint32
	f     ir.Func
	m     mach.Func
	piece object.Piece

	translator translate.Translator
	lowerer    lower.Lowerer
	optimizer  opt.Optimizer
	backend    codegen.Backend
	target     *codegen.Target // of backend
	allocator  regalloc.Allocator

	bytes  container.Arena[byte]
	relocs container.Arena[object.Reloc]
}

var idleWorkers = sync.Pool{New: func() any { return new(worker) }}

func newWorker(u *unit) *worker {
	w := idleWorkers.Get().(*worker)
	if w.unit = u; w.target != u.options.Target {
		w.target, w.backend = u.options.Target, u.options.Target.NewBackend()
	}
	return w
}

func (w *worker) release() {
	w.unit, w.bytes, w.relocs = nil, container.Arena[byte]{}, container.Arena[object.Reloc]{}
	idleWorkers.Put(w)
}

// function compiles the function with the given index into out.
func (w *worker) function(index uint32, out *object.Piece) error {
	w.index = index
	return w.finish(pipeline, out)
}

// finish runs the last passes of the pipeline, and moves the result to out.
func (w *worker) finish(passes []pass, out *object.Piece) error {
	p := &w.piece
	*p = object.Piece{Code: p.Code[:0], Events: p.Events[:0], Relocs: p.Relocs[:0]}
	if err := w.run(passes); err != nil {
		return err
	}
	*out = *p
	out.Code, out.Events, out.Relocs = w.bytes.Copy(p.Code), w.bytes.Copy(p.Events), w.relocs.Copy(p.Relocs)
	out.Inlined = append(out.Inlined, w.f.Inlined...)
	return nil
}

// run turns a fault of the compiler into an error, so that it spares the host.
func (w *worker) run(passes []pass) (err error) {
	var current *pass
	defer func() {
		if cause := recover(); cause != nil {
			err = &Error{w.index, current.name, fmt.Sprintf("%v\n%s", cause, debug.Stack())}
		}
	}()
	for i := range passes {
		current = &passes[i]
		if current.run(w); w.options.Check && current.check != nil {
			if err := current.check(w); err != nil {
				return &Error{w.index, current.name, err}
			}
		}
	}
	return nil
}

// leavesInstance reports whether the callee may end in a tail call, which may go
// to another instance and return from there.
func (w *worker) leavesInstance(call *ir.Inst) bool {
	switch {
	case call.Op == ir.CallRuntime, call.Op == ir.Call && call.Aux >= object.FirstHelper:
		return false
	case call.Op == ir.Call:
		return w.Summaries[call.Aux-w.Imported[wasm.ExternFunc]]&validate.TailCalls != 0
	}
	return w.tailCalls
}
