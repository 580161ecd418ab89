package portable

import (
	"debug/elf"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/machcode"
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
	at := func(kind stackmap.Kind, size int, place machcode.Place) stackmap.Location {
		return stackmap.Location{Kind: kind, Size: uint16(size), Register: place.Register, Value: int64(place.Offset)}
	}
	for _, r := range w.piece.Records {
		record := stackmap.Record{ID: stackmap.DefaultID, Offset: r.PC}
		if r.Annotation != ssa.None {
			record.ID = w.Func.Inst(r.Annotation).Imm
		}
		for _, extra := range w.extras[r.Annotation] {
			var l stackmap.Location
			switch bits, constant := w.Func.Scalar(extra.Value); {
			case constant:
				l = stackmap.Location{Kind: stackmap.Constant, Size: addressSize, Value: w.Func.TypeOf(extra.Value).Signed(bits)}
			case extra.Held == ssa.Void:
				l, r.Extra = at(stackmap.Direct, addressSize, r.Extra[0]), r.Extra[1:]
			default:
				l, r.Extra = at(stackmap.Indirect, extra.Held.Size(), r.Extra[0]), r.Extra[1:]
			}
			record.Extra = append(record.Extra, l)
		}
		record.Refs = slices.Grow(record.Refs, len(r.Refs))
		for _, place := range r.Refs {
			record.Refs = append(record.Refs, at(stackmap.Indirect, addressSize, place))
		}
		out.Records = append(out.Records, record)
	}
	return out
}

// addStackMaps makes the section writable, as the loader of a position-independent
// program must fill in the addresses of the functions.
func (w *nativeWriter) addStackMaps(maps []stackmap.Function, text *elfSection, starts []uint64) error {
	content, err := stackmap.Section(maps)
	if err != nil {
		return &verify.Error{Message: err.Error()}
	} else if len(maps) == 0 {
		return nil
	}
	section := w.section(".llvm_stackmaps", elf.SHT_PROGBITS, writable)
	symbol := &elfSymbol{name: stackMapsName, binding: elf.STB_WEAK, visibility: elf.STV_HIDDEN}
	w.define(symbol, elf.STT_OBJECT, section, content, uint64(len(content)), addressSize)
	for i, start := range starts {
		section.relocations = append(section.relocations, relocation{stackmap.AddressOffset(i), w.Machine.absolute, &text.symbol, int64(start)})
	}
	list := w.section(stackMapsList, elf.SHT_PROGBITS, writable)
	list.relocations = []relocation{{list.add(nil, addressSize, addressSize), w.Machine.absolute, &section.symbol, 0}}
	return nil
}
