package portable

import (
	"bufio"
	"context"
	"io"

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
	out, w, passes := bufio.NewWriter(to), &nativeWorker{nativeUnit: u}, nativePasses
	if !assembly {
		passes = nativeMiddleEnd
	}
	name := func(symbol machcode.Symbol) string { return tir.SymbolName(u.Module.Symbols[symbol].Name) }
	batch := newBatch(ctx, u.Module, u.defined, u.Check)
	for _, symbol := range u.defined {
		if err := w.compile(batch, symbol, passes); err != nil {
			return err
		}
		// Flush reports the errors of writes.
		if assembly {
			_, _ = out.WriteString(name(symbol) + ":\n")
			w.backend.List(out, &w.piece, name)
		} else {
			_, _ = out.WriteString(tir.Print(&w.f))
		}
		_ = out.WriteByte('\n')
	}
	return out.Flush()
}
