package jit

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa/tir"
)

// A Stage is a form that functions take on their way through the pipeline.
type Stage uint8

// The stages that can be printed.
const (
	StageIR Stage = iota // as the back end gets it
	StageAsm
	StageStackMaps
)

// Dump prints every function of m at a stage.
func Dump(ctx context.Context, w io.Writer, m *validate.Module, stage Stage, options Options) error {
	if stage == StageStackMaps {
		return dumpStackMaps(ctx, w, m, options)
	}
	out, names, passes := bufio.NewWriter(w), symbolNames(binary.FuncNames(m.Module)), pipeline
	if stage == StageIR {
		passes = pipeline[:firstOfBackEnd]
	}
	worker := newWorker(newUnit(m, options))
	dump := func() error {
		worker.piece = machcode.Piece{}
		if err := worker.run(passes); err != nil {
			return err
		}
		worker.holdListings(1)
		worker.f.Name = names.of(worker.index)
		// Flush reports the errors of writes.
		if stage == StageIR {
			_, _ = out.WriteString(tir.Print(&worker.f))
		} else {
			_, _ = fmt.Fprintf(out, "%s:\n", names.label(worker.index))
			worker.backend.List(out, &worker.piece, names.label)
		}
		_ = out.WriteByte('\n')
		return nil
	}
	for i := range uint32(len(m.Funcs)) {
		if err := worker.metered(ctx, worker.translated.Account, m.Imported[wasm.ExternFunc]+i, dump); err != nil {
			return err
		}
	}
	worker.release()
	return out.Flush()
}

// holdListings tells the meter of so many texts of the function as it stands.
func (w *worker) holdListings(n int64) {
	const lineBytes = 160 // with the buffers that a text has outgrown
	w.f.Meter.Hold(budget.Listings, n*lineBytes*int64(len(w.f.Insts)))
}

// symbolNames holds the names that a module gives its functions.
type symbolNames map[uint32]string

var helperNames = [machcode.NumHelpers]string{
	machcode.HelperMove - machcode.FirstHelper:      "move",
	machcode.HelperFill - machcode.FirstHelper:      "fill",
	machcode.HelperNullEntry - machcode.FirstHelper: "null_entry",
	machcode.HelperWrongType - machcode.FirstHelper: "wrong_type",
	machcode.TrapStub - machcode.FirstHelper:        "trap",
}

func (names symbolNames) of(symbol machcode.Symbol) string {
	switch name, ok := names[symbol]; {
	case symbol >= machcode.FirstCallTable:
		return fmt.Sprint("tamarack.call_table", symbol-machcode.FirstCallTable)
	case symbol >= machcode.FirstHelper:
		return "tamarack." + helperNames[symbol-machcode.FirstHelper]
	case ok:
		return name
	}
	return fmt.Sprint("func", symbol)
}

// label returns a symbol's name, in quotes unless it is one printable word.
func (names symbolNames) label(symbol machcode.Symbol) string {
	name := names.of(symbol)
	if quoted := strconv.Quote(name); name == "" || strings.Contains(name, " ") || quoted != `"`+name+`"` {
		return quoted
	}
	return name
}
