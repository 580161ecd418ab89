package jit

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa/tir"
)

// A Form is one in which Dump can print functions.
type Form uint8

// The forms.
const (
	FormIR Form = iota // as the back end gets it
	FormAsm
	FormStackMaps
)

// Dump prints every function of m in the given form.
func Dump(ctx context.Context, to io.Writer, m *validate.Module, form Form, options Options) error {
	if form == FormStackMaps {
		return dumpStackMaps(ctx, to, m, options)
	}
	u := newUnit(m, options)
	u.names = namesOf(m)
	u.observer = pass.ObserverOf(ctx)
	w := newWorker(u)
	out := bufio.NewWriter(to)
	dump := func() error { return w.dump(out, form) }
	for i := range uint32(len(m.Funcs)) {
		if err := w.metered(ctx, u.translated.Account, m.Imported[wasm.ExternFunc]+i, dump); err != nil {
			return err
		}
	}
	w.release()
	return out.Flush()
}

// dump compiles and prints the current function. It leaves the errors of writes to out's Flush.
func (w *worker) dump(out *bufio.Writer, form Form) error {
	stages := pipeline
	if form == FormIR {
		stages = pipeline.Before(pass.BackEnd)
	}
	w.piece = machcode.Piece{}
	if err := stages.Run(w); err != nil {
		return err
	}
	w.holdListings(1)
	if form == FormIR {
		_, _ = out.WriteString(tir.Print(&w.Func))
	} else {
		_, _ = fmt.Fprintf(out, "%s:\n", w.names.label(w.FuncIndex))
		w.backend.List(out, &w.piece, w.names.label)
	}
	_ = out.WriteByte('\n')
	return nil
}

// holdListings charges the budget for n texts of the function, at its present size.
func (w *worker) holdListings(n int) {
	const lineBytes = 160 // with the buffers that a text has outgrown
	w.Func.Meter.Hold(budget.Listings, int64(n)*lineBytes*int64(len(w.Func.Insts)))
}
