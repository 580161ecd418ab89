package portable

import (
	"cmp"
	endian "encoding/binary"
	"slices"

	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// The relocations of an object, numbered as in Linking.md.

// indexRelocs has the type of each relocation of an index, and its index space.
var indexRelocs = map[wasmbackend.RelocKind]struct {
	typ  byte
	kind ssa.SymbolKind
}{
	wasmbackend.RelocFunc:   {0, ssa.FuncSymbol},
	wasmbackend.RelocGlobal: {7, ssa.GlobalSymbol},
	wasmbackend.RelocTag:    {10, ssa.TagSymbol},
}

const typeIndexReloc, tableNumberReloc = 6, 20

// An addressReloc is the type of a relocation for data, and for a function.
type addressReloc struct{ data, function byte }

var (
	codeRelocs = map[wasmbackend.RelocKind]addressReloc{
		wasmbackend.RelocConst32: {4, 1}, wasmbackend.RelocConst64: {15, 18},
		wasmbackend.RelocOffset32: {data: 3}, wasmbackend.RelocOffset64: {data: 14},
	}
	dataRelocs = [...]addressReloc{ssa.I32: {5, 2}, ssa.I64: {16, 19}}
)

// A section is where the content of one lies in a file.
type section struct{ index, start, end uint32 }

// findSections returns the sections of a file of ours, by id.
func findSections(file []byte) (sections [wasm.NumSections]section) {
	const preamble = 8
	for index, at := uint32(0), uint32(preamble); int(at) < len(file); index++ {
		size, n := endian.Uvarint(file[at+1:])
		start := at + 1 + uint32(n)
		sections[file[at]], at = section{index, start, start + uint32(size)}, start+uint32(size)
	}
	return sections
}

type relocList struct{ list }

func (l *relocList) appendTo(file []byte, name string, target section) []byte {
	if l.count == 0 {
		return file
	}
	return appendCustom(file, name, append(binary.AppendU32(nil, target.index), l.encoded()...))
}

func (w *objectWriter) addAddress(l *relocList, typ addressReloc, offset, symbol uint32, addend int64) {
	if w.Module.Symbols[symbol].Kind == ssa.FuncSymbol {
		l.add(uint32(typ.function), offset, w.entries[symbol])
		return
	}
	l.add(uint32(typ.data), offset, w.entries[symbol])
	// A signed LEB128 is what follows the opcode of a constant.
	l.bytes = append(l.bytes, binary.AppendInstr(nil, &wasm.Instr{Op: wasm.OpI64Const, Value: uint64(w.Ptr.Signed(uint64(addend)))})[1:]...)
}

func (w *objectWriter) relocateCode(decoded *wasm.Module, code section) (l relocList, err error) {
	for i, relocs := range w.relocs {
		slices.SortFunc(relocs, func(a, b wasmbackend.Reloc) int { return cmp.Compare(a.Offset, b.Offset) })
		for _, r := range relocs {
			offset := decoded.Funcs[i].Body.Offset + r.Offset - code.start
			switch index, isIndex := indexRelocs[r.Kind]; {
			case isIndex:
				l.add(uint32(index.typ), offset, w.byIndex[indexed{index.kind, r.Index}])
			case r.Kind == wasmbackend.RelocType:
				l.add(typeIndexReloc, offset, r.Index)
			case r.Kind == wasmbackend.RelocTable:
				l.add(tableNumberReloc, offset, w.table)
			case r.Addend != 0 && w.Module.Symbols[r.Index].Kind == ssa.FuncSymbol:
				return l, verify.InSymbol(w.Module, w.Module.Symbols[w.defined[i]],
					"it adds a constant to the address of the function %q, which a wasm object cannot express", w.Module.Symbols[r.Index].Name)
			default:
				w.addAddress(&l, codeRelocs[r.Kind], offset, r.Index, r.Addend)
			}
		}
	}
	return l, nil
}

func (w *objectWriter) relocateData(decoded *wasm.Module, data section) (l relocList) {
	// A segment's bytes end where the next one starts.
	starts := append(decoded.Offsets[wasm.SectionData], data.end)
	for i, symbol := range w.segments {
		im := w.data.images[symbol]
		for _, a := range im.addresses {
			w.addAddress(&l, dataRelocs[w.Ptr], starts[i+1]-uint32(im.size-a.offset)-data.start, a.symbol, a.addend)
		}
	}
	return l
}
