package jit

import (
	"cmp"
	"context"
	"io"

	"github.com/tamarack/tamarack/internal/format/stackmap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
)

// dumpStackMaps prints the very table that the collector reads: each call across
// which references are live.
func dumpStackMaps(ctx context.Context, w io.Writer, m *validate.Module, options Options) error {
	code, err := Module(ctx, m, options)
	if err != nil {
		return err
	}
	stackPointer := uint16(stackmap.RSP)
	if cmp.Or(options.Target, DefaultTarget()).Arch == "arm64" {
		stackPointer = stackmap.SP
	}
	var functions []stackmap.Function
	names := namesOf(m)
	last := -1 // the function that the last record was for
	for _, call := range code.Calls {
		if call.NumRefs == 0 {
			continue
		}
		i := code.FuncAt(call.PC - 1) // a call may end its function
		if i != last {
			name := names.of(m.Imported[wasm.ExternFunc] + uint32(i))
			functions = append(functions, stackmap.Function{Name: name, FrameSize: code.Funcs[i].FrameSize})
			last = i
		}
		record := stackmap.Record{ID: stackmap.DefaultID, Offset: call.PC - code.Funcs[i].Start}
		for _, slot := range code.RefSlots[call.Refs:][:call.NumRefs] {
			location := stackmap.Location{Kind: stackmap.Indirect, Size: uint16(ssa.Ref.Size()), Register: stackPointer, Value: int64(slot)}
			record.Refs = append(record.Refs, location)
		}
		function := &functions[len(functions)-1]
		function.Records = append(function.Records, record)
	}
	_, err = w.Write(stackmap.AppendText(nil, functions))
	return err
}
