package portable

import (
	"debug/elf"
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/elfobject"
	"github.com/tamarack/tamarack/internal/format/stackmap"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

const (
	stackMapsName = "__LLVM_StackMaps"
	// stackMapsList is a section with a pointer to each object's stack maps. Its
	// name is an identifier, so linkers define symbols for its start and end.
	stackMapsList = "tamarack_stackmaps"
)

// stackMaps describes the calls of the function just compiled.
func (w *nativeWorker) stackMaps() stackmap.Function {
	out := stackmap.Function{Name: w.Func.Name, FrameSize: w.piece.FrameSize, Dynamic: w.piece.Prologue.Dynamic}
	for _, r := range w.piece.Records {
		record := stackmap.Record{ID: stackmap.DefaultID, Offset: r.PC}
		if r.Annotation != ssa.None {
			record.ID = w.Func.Inst(r.Annotation).Imm
		}
		record.Extra = w.locateExtras(w.extras[r.Annotation], r.Extra)
		record.Refs = slices.Grow(record.Refs, len(r.Refs))
		for _, place := range r.Refs {
			record.Refs = append(record.Refs, location(stackmap.Indirect, addressSize, place))
		}
		out.Records = append(out.Records, record)
	}
	return out
}

// locateExtras describes the extra values of a call. places has one for each that is not a constant.
func (w *nativeWorker) locateExtras(extras []legalize.Extra, places []machcode.Place) (locations []stackmap.Location) {
	for _, extra := range extras {
		if bits, constant := w.Func.Scalar(extra.Value); constant {
			value := w.Func.TypeOf(extra.Value).Signed(bits)
			locations = append(locations, stackmap.Location{Kind: stackmap.Constant, Size: addressSize, Value: value})
			continue
		}
		if extra.Held == ssa.Void {
			locations = append(locations, location(stackmap.Direct, addressSize, places[0]))
		} else {
			locations = append(locations, location(stackmap.Indirect, extra.Held.Size(), places[0]))
		}
		places = places[1:]
	}
	return locations
}

func location(kind stackmap.Kind, size int, place machcode.Place) stackmap.Location {
	return stackmap.Location{Kind: kind, Size: uint16(size), Register: place.Register, Value: int64(place.Offset)}
}

// addStackMaps takes a map for each defined function. It writes and returns those that have records.
func (w *nativeWriter) addStackMaps(all []stackmap.Function) ([]stackmap.Function, error) {
	var maps []stackmap.Function
	var starts []uint64
	for i, function := range all {
		if len(function.Records) > 0 {
			maps = append(maps, function)
			starts = append(starts, w.functionSymbol(i).Offset())
		}
	}
	if len(maps) == 0 {
		return nil, nil
	}
	content, err := stackmap.Section(maps)
	if err != nil {
		return nil, &verify.Error{Message: err.Error()}
	}

	// The section is writable, since the loader of a position-independent program must fill in
	// the addresses of the functions.
	section := w.file.Section(".llvm_stackmaps", elf.SHT_PROGBITS, writable)
	symbol := &elfobject.Symbol{Name: stackMapsName, Binding: elf.STB_WEAK, Visibility: elf.STV_HIDDEN}
	w.file.Define(symbol, elf.STT_OBJECT, section, elfobject.Chunk{Bytes: content, Size: uint64(len(content)), Align: addressSize})
	for i, start := range starts {
		w.addAddress(section, stackmap.AddressOffset(i), w.text.Start(), int64(start))
	}

	list := w.file.Section(stackMapsList, elf.SHT_PROGBITS, writable)
	entry := list.Append(elfobject.Chunk{Size: addressSize, Align: addressSize})
	w.addAddress(list, entry, section.Start(), 0)
	return maps, nil
}
