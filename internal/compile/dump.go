package compile

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	irtext "github.com/tamarack/tamarack/internal/ir/text"
	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/validate"
	"github.com/tamarack/tamarack/wasm"
)

// A Stage is a form that functions take on their way through the pipeline.
type Stage uint8

// The stages that can be printed.
const (
	StageIR Stage = iota // as the back end gets it
	StageAsm
)

// Dump prints every function of m at a stage.
func Dump(ctx context.Context, w io.Writer, m *validate.Module, stage Stage) error {
	out, names := bufio.NewWriter(w), binary.FuncNames(m.Module)
	name := func(function uint32) string {
		if name, ok := names[function]; ok {
			return name
		}
		return fmt.Sprint("func", function)
	}
	dump := dumpIR
	if stage == StageAsm {
		dump = dumpAsm
	}
	if err := dump(ctx, out, m, name); err != nil {
		return err
	}
	return out.Flush()
}

func dumpIR(ctx context.Context, out *bufio.Writer, m *validate.Module, name func(uint32) string) error {
	w := newWorker(newUnit(m, Options{}))
	for i := range m.Funcs {
		w.index = m.Imported[wasm.ExternFunc] + uint32(i)
		if err := cmp.Or(ctx.Err(), w.run(pipeline[:firstOfBackEnd])); err != nil {
			return err
		}
		w.f.Name = name(w.index)
		_, _ = fmt.Fprintln(out, irtext.Print(&w.f)) // Flush reports errors
	}
	w.release()
	return nil
}

func dumpAsm(ctx context.Context, out *bufio.Writer, m *validate.Module, name func(uint32) string) error {
	return nil
}
