package jit

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/lower"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/regalloc"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A worker compiles one function after another. All its buffers are reused, so it
// allocates little besides its results.
type worker struct {
	*unit
	index uint32
	f     ssa.Func
	m     mach.Func
	piece machcode.Piece

	translator translate.Translator
	lowerer    lower.Lowerer
	optimizer  opt.Optimizer
	backend    codegen.Backend
	target     *codegen.Target // of backend
	allocator  regalloc.Allocator

	bytes  container.Arena[byte]
	relocs container.Arena[machcode.Reloc]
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
	w.unit, w.bytes, w.relocs = nil, container.Arena[byte]{}, container.Arena[machcode.Reloc]{}
	idleWorkers.Put(w)
}

// forget drops the buffers that a large function has left.
func (w *worker) forget() {
	*w = worker{unit: w.unit, target: w.target, backend: w.target.NewBackend(), bytes: w.bytes, relocs: w.relocs}
}

// metered calls do, which works on the defined function of the given index and takes what
// it needs from w's buffers. After any error the worker is unfit for further use.
func (w *worker) metered(ctx context.Context, account *budget.Account, index uint32, do func() error) (err error) {
	w.index = index
	job := budget.Job{Index: index, Do: func() { err = do() }, Forget: w.forget}
	stopped := w.translated.Metered(ctx, account, &w.f, job)
	return cmp.Or(stopped, err)
}

// function compiles the function with the given index into out.
func (w *worker) function(ctx context.Context, account *budget.Account, index uint32, out *machcode.Piece) error {
	return w.metered(ctx, account, index, func() error { return w.finish(pipeline, out) })
}

// finish runs the last passes of the pipeline, and moves the result to out.
func (w *worker) finish(passes []pass, out *machcode.Piece) error {
	p := &w.piece
	*p = machcode.Piece{Code: p.Code[:0], Events: p.Events[:0], Relocs: p.Relocs[:0]}
	if err := w.run(passes); err != nil {
		return err
	}
	*out = *p
	out.Code, out.Events, out.Relocs = w.bytes.Copy(p.Code), w.bytes.Copy(p.Events), w.relocs.Copy(p.Relocs)
	out.Inlined = append(out.Inlined, w.f.Inlined...)
	w.f.Meter.Keep(bytesOf(out))
	return nil
}

// bytesOf returns about how much memory p takes, besides the Piece itself.
func bytesOf(p *machcode.Piece) int {
	return len(p.Code) + len(p.Events) + 12*len(p.Relocs) + 20*len(p.Calls) + 4*len(p.RefSlots) + 12*len(p.Inlined)
}

// run turns a fault of the compiler into an error, so that it spares the host.
func (w *worker) run(passes []pass) (err error) {
	var current *pass
	defer func() {
		if cause := recover(); cause != nil {
			budget.PassOn(cause)
			err = &Error{w.index, current.name, fmt.Sprintf("%v\n%s", cause, debug.Stack())}
		}
	}()
	for i := range passes {
		current = &passes[i]
		w.f.Meter.Poll()
		current.run(w)
		if !w.options.Check || current.check == nil {
			continue
		}
		if fault := current.check(w); fault != nil {
			return &Error{w.index, current.name, fault}
		}
	}
	return nil
}

// leavesInstance reports whether the callee may end in a tail call, which may go
// to another instance and return from there.
func (w *worker) leavesInstance(call *ssa.Inst) bool {
	switch {
	case call.Op == ssa.CallRuntime, call.Op == ssa.Call && call.Index() >= machcode.FirstHelper:
		return false
	case call.Op == ssa.Call:
		return w.Summaries[call.Index()-w.Imported[wasm.ExternFunc]]&validate.TailCalls != 0
	}
	return w.tailCalls
}
