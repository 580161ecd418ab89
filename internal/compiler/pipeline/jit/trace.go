package jit

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/tamarack/tamarack/internal/base/budget"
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
	w := newWorker(newUnit(m, options))
	err = w.metered(context.Background(), w.translated.Account, index, func() (err error) {
		trace, err = w.trace(names)
		return err
	})
	if err != nil {
		return nil, err
	}
	w.release()
	return trace, nil
}

// A trace's reader may take several times the memory of its texts, to make a page of them.
// It also shows the source, of which each byte may be a line.
const (
	tracedListings  = 3 * (firstOfBackEnd + 1)
	sourceLineBytes = 1024
)

func (w *worker) trace(names symbolNames) (*Trace, error) {
	source := w.Funcs[w.index-w.Imported[wasm.ExternFunc]].Body.Code
	w.f.Meter.Hold(budget.Listings, sourceLineBytes*int64(len(source)))
	w.piece, w.m.ListPositions = machcode.Piece{}, true
	trace := &Trace{Arch: w.target.Arch}
	for i := range pipeline {
		if err := w.run(pipeline[i : i+1]); err != nil {
			return nil, err
		}
		w.holdListings(tracedListings)
		if i < firstOfBackEnd && (i != addingChecks || w.options.Checked) {
			w.f.Name = names.of(w.index)
			trace.Passes = append(trace.Passes, Snapshot{pipeline[i].name, tir.PrintPositions(&w.f)})
		}
	}
	for _, call := range w.f.Inlined {
		trace.Inlined = append(trace.Inlined, call.Offset)
	}
	var assembly strings.Builder
	out := bufio.NewWriter(&assembly)
	brief := func(symbol machcode.Symbol) string { return fmt.Sprintf("%.256s", names.label(symbol)) }
	w.backend.List(out, &w.piece, brief)
	err := out.Flush()
	trace.Assembly, trace.CodeSize = assembly.String(), len(w.piece.Code)
	w.m.ListPositions = false
	return trace, err
}
