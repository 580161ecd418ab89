package jit

import (
	"cmp"
	"context"
	"sync"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/lower"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/regalloc"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/compiler/vectorize"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A worker compiles one function after another. All its buffers are reused, so it
// allocates little besides its results.
type worker struct {
	*unit
	pass.State
	machine mach.Func
	piece   machcode.Piece

	translator translate.Translator
	lowerer    lower.Lowerer
	vectorizer vectorize.Vectorizer
	backend    codegen.Backend
	target     *codegen.Target // of backend
	allocator  regalloc.Allocator

	// The finished pieces are stored in these.
	bytes  container.Arena[byte]
	relocs container.Arena[machcode.Reloc]
}

var idleWorkers = sync.Pool{New: func() any { return new(worker) }}

func newWorker(u *unit) *worker {
	w := idleWorkers.Get().(*worker)
	w.unit = u
	w.Settings = pass.Settings{Verify: u.options.Verify, Without: u.options.Without, Observer: u.observer}
	if w.target != u.options.Target {
		w.target = u.options.Target
		w.backend = w.target.NewBackend()
	}
	return w
}

// release gives w back to the pool, without anything that would keep its module alive.
func (w *worker) release() {
	w.unit = nil
	w.Settings = pass.Settings{}
	w.bytes = container.Arena[byte]{}
	w.relocs = container.Arena[machcode.Reloc]{}
	idleWorkers.Put(w)
}

// forget drops the buffers that a large function has left.
func (w *worker) forget() {
	*w = worker{
		unit:    w.unit,
		State:   pass.State{Settings: w.Settings},
		target:  w.target,
		backend: w.target.NewBackend(),
		bytes:   w.bytes,
		relocs:  w.relocs,
	}
}

// metered calls do within the budget of the function with the given index. do must copy what it
// needs out of w's buffers. After any error the worker is unfit for further use.
func (w *worker) metered(ctx context.Context, account *budget.Account, index uint32, do func() error) (err error) {
	w.FuncIndex = index
	job := budget.Job{Index: index, Do: func() { err = do() }, Forget: w.forget}
	stopped := w.translated.Metered(ctx, account, &w.Func, job)
	return cmp.Or(stopped, err)
}

// function compiles the function with the given index into out.
func (w *worker) function(ctx context.Context, account *budget.Account, index uint32, out *machcode.Piece) error {
	return w.metered(ctx, account, index, func() error { return w.compile(pipeline, out) })
}

// compile runs stages that end with the back end, and copies the result to out.
func (w *worker) compile(stages pass.Pipeline[*worker], out *machcode.Piece) error {
	p := &w.piece
	*p = machcode.Piece{Code: p.Code[:0], Events: p.Events[:0], Relocs: p.Relocs[:0]}
	if err := stages.Run(w); err != nil {
		return err
	}
	*out = *p
	out.Code = w.bytes.Copy(p.Code)
	out.Events = w.bytes.Copy(p.Events)
	out.Relocs = w.relocs.Copy(p.Relocs)
	out.Inlined = append(out.Inlined, w.Func.Inlined...)
	w.Func.Meter.Keep(bytesOf(out))
	return nil
}

// bytesOf returns about how much memory p takes, besides the Piece itself.
func bytesOf(p *machcode.Piece) int {
	const relocSize, callSize, slotSize, inlinedSize = 12, 20, 4, 12
	tables := relocSize*len(p.Relocs) + callSize*len(p.Calls) + slotSize*len(p.RefSlots) + inlinedSize*len(p.Inlined)
	return len(p.Code) + len(p.Events) + tables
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
