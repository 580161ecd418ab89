package jit

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa/tir"
)

// A Trace is one function's way through the pipeline. In its texts, the line of an
// instruction is indented and ends with its position, as in the IR's text format.
type Trace struct {
	Passes   []Snapshot // of the passes on the IR
	Assembly string
	Arch     string
	CodeSize int
	Inlined  []uint32 // for each inlined call, the offset of the callee's code
}

// A Snapshot is the IR that a pass left.
type Snapshot struct{ Pass, IR string }

// TraceFunction compiles one function that m defines, just as Module does.
func TraceFunction(m *validate.Module, index uint32, names map[uint32]string, options Options) (trace *Trace, err error) {
	u := newUnit(m, options)
	u.names = symbolNames{}
	maps.Copy(u.names, names)
	w := newWorker(u)
	err = w.metered(context.Background(), w.translated.Account, index, func() (err error) {
		trace, err = w.trace()
		return err
	})
	if err != nil {
		return nil, err
	}
	w.release()
	return trace, nil
}

// The reader of a trace makes a page of it, which the budget must cover too.
const (
	copiesOfEachText = 3
	sourceLineBytes  = 1024 // the page shows the source, of which each byte may be a line
)

func (w *worker) trace() (*Trace, error) {
	source := w.Funcs[w.FuncIndex-w.Imported[wasm.ExternFunc]].Body.Code
	w.Func.Meter.Hold(budget.Listings, sourceLineBytes*int64(len(source)))

	trace := &Trace{Arch: w.target.Arch}
	texts := pipeline.Before(pass.BackEnd).NumPasses() + 1 // and the assembly
	w.Settings.Observer = func(r pass.Report) {
		w.holdListings(copiesOfEachText * texts)
		if r.IR != nil {
			trace.Passes = append(trace.Passes, Snapshot{r.Pass, tir.PrintPositions(r.IR)})
		}
	}
	w.piece = machcode.Piece{}
	w.machine.ListPositions = true
	defer func() { w.machine.ListPositions = false }()
	if err := pipeline.Run(w); err != nil {
		return nil, err
	}

	for _, call := range w.Func.Inlined {
		trace.Inlined = append(trace.Inlined, call.Offset)
	}
	var assembly strings.Builder
	out := bufio.NewWriter(&assembly)
	shortLabel := func(symbol machcode.Symbol) string { return fmt.Sprintf("%.256s", w.names.label(symbol)) }
	w.backend.List(out, &w.piece, shortLabel)
	err := out.Flush()
	trace.Assembly = assembly.String()
	trace.CodeSize = len(w.piece.Code)
	return trace, err
}
