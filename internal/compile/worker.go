package compile

import (
	"context"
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
	"github.com/tamarack/tamarack/internal/wasm"
	"github.com/tamarack/tamarack/internal/wasm/validate"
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
func (w *worker) function(ctx context.Context, index uint32, out *object.Piece) error {
	w.index = index
	return w.finish(ctx, pipeline, out)
}

// finish runs the last passes of the pipeline, and moves the result to out.
func (w *worker) finish(ctx context.Context, passes []pass, out *object.Piece) error {
	p := &w.piece
	*p = object.Piece{Code: p.Code[:0], Events: p.Events[:0], Relocs: p.Relocs[:0]}
	if err := w.run(ctx, passes); err != nil {
		return err
	}
	*out = *p
	out.Code, out.Events, out.Relocs = w.bytes.Copy(p.Code), w.bytes.Copy(p.Events), w.relocs.Copy(p.Relocs)
	out.Inlined = append(out.Inlined, w.f.Inlined...)
	return nil
}

// run turns a fault of the compiler into an error, so that it spares the host. After
// any error the worker is unfit for further use.
func (w *worker) run(ctx context.Context, passes []pass) (err error) {
	var current *pass
	defer func() {
		if cause := recover(); cause != nil {
			err = &Error{w.index, current.name, fmt.Sprintf("%v\n%s", cause, debug.Stack())}
		}
	}()
	all := func() {
		for i := 0; i < len(passes) && err == nil; i++ {
			current = &passes[i]
			w.f.Meter.Poll()
			if current.run(w); w.options.Check && current.check != nil {
				if fault := current.check(w); fault != nil {
					err = &Error{w.index, current.name, fault}
				}
			}
		}
	}
	if w.index >= object.FirstHelper {
		all()
	} else if stopped := w.translated.Metered(ctx, w.index, &w.f, all); stopped != nil {
		return stopped
	}
	return err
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
