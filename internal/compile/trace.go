package compile

import (
	"bufio"
	"context"
	"strings"

	irtext "github.com/tamarack/tamarack/internal/ir/text"
	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/wasm/validate"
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
func TraceFunction(m *validate.Module, index uint32, names map[uint32]string, options Options) (*Trace, error) {
	w := newWorker(newUnit(m, options))
	w.index, w.piece, w.m.ListPositions = index, object.Piece{}, true
	trace := &Trace{Arch: w.target.Arch}
	for i := range pipeline {
		if err := w.run(context.Background(), pipeline[i:i+1]); err != nil {
			return nil, err
		}
		if i < firstOfBackEnd && (i != addingChecks || options.Checked) {
			w.f.Name = symbolNames(names).of(index)
			trace.Passes = append(trace.Passes, Snapshot{pipeline[i].name, irtext.PrintPositions(&w.f)})
		}
	}
	for _, call := range w.f.Inlined {
		trace.Inlined = append(trace.Inlined, call.Offset)
	}
	var assembly strings.Builder
	out := bufio.NewWriter(&assembly)
	w.backend.List(out, &w.piece, symbolNames(names).label)
	err := out.Flush()
	trace.Assembly, trace.CodeSize = assembly.String(), len(w.piece.Code)
	w.m.ListPositions = false
	w.release()
	return trace, err
}
