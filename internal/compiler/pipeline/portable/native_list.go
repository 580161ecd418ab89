package portable

import (
	"bufio"
	"context"
	"io"

	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
)

// List prints the functions of m's object: as assembly, or else as the IR that the
// back end gets.
func List(ctx context.Context, to io.Writer, m *ssa.Module, options NativeOptions, assembly bool) error {
	u, err := newNativeUnit(m, options)
	if err != nil {
		return err
	}
	stages := nativePipeline
	if !assembly {
		stages = stages.Before(pass.BackEnd)
	}
	out := bufio.NewWriter(to)
	w := &nativeWorker{nativeUnit: u}
	name := func(symbol machcode.Symbol) string { return tir.SymbolName(u.Module.Symbols[symbol].Name) }
	batch := u.newBatch(ctx)
	for _, symbol := range u.defined {
		if err := w.run(batch, symbol, stages); err != nil {
			return err
		}
		// Flush reports the errors of writes.
		if assembly {
			_, _ = out.WriteString(name(symbol) + ":\n")
			w.backend.List(out, &w.piece, name)
		} else {
			_, _ = out.WriteString(tir.Print(&w.Func))
		}
		_ = out.WriteByte('\n')
	}
	return out.Flush()
}
