package build

import (
	"context"
	endian "encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	backend "github.com/tamarack/tamarack/internal/backend/wasm"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/verify"
	"github.com/tamarack/tamarack/internal/wasm"
	"github.com/tamarack/tamarack/internal/wasm/binary"
)

// The numbers below are those of Linking.md in WebAssembly/tool-conventions.

const (
	linkingVersion = 2
	segmentInfo    = 5
	symbolTable    = 8

	tableSymbol = 5

	symbolLocal        = 0x02
	symbolUndefined    = 0x10
	symbolExplicitName = 0x40
)

var symbolKinds = [...]byte{ir.FuncSymbol: 0, ir.DataSymbol: 1, ir.GlobalSymbol: 2, ir.TagSymbol: 4}

// indexRelocs has the type of each relocation of an index, and its index space.
var indexRelocs = map[backend.RelocKind]struct {
	typ  byte
	kind ir.SymbolKind
}{
	backend.RelocFunc:   {0, ir.FuncSymbol},
	backend.RelocGlobal: {7, ir.GlobalSymbol},
	backend.RelocTag:    {10, ir.TagSymbol},
}

const typeIndexReloc, tableNumberReloc = 6, 20

// An addressReloc is the type of a relocation for data, and for a function.
type addressReloc struct{ data, function byte }

var (
	codeRelocs = map[backend.RelocKind]addressReloc{
		backend.RelocConst32: {4, 1}, backend.RelocConst64: {15, 18},
		backend.RelocOffset32: {data: 3}, backend.RelocOffset64: {data: 14},
	}
	dataRelocs = [...]addressReloc{ir.I32: {5, 2}, ir.I64: {16, 19}}
)

// An objectWriter adds to a module what a linker needs.
type objectWriter struct {
	*wasmUnit
	segments []uint32 // the symbol of each
	entries  []uint32 // by symbol: its place in the symbol table
	byIndex  map[[2]uint32]uint32
	table    uint32 // the entry of the function table
}

// WasmObject returns a relocatable object for wasm-ld.
func WasmObject(ctx context.Context, m *ir.Module, options WasmOptions) ([]byte, error) {
	u, err := newWasmUnit(m, options)
	if err != nil {
		return nil, err
	}
	w := objectWriter{wasmUnit: u}
	if err := w.declareAll(); err != nil {
		return nil, err
	}
	if err := u.compile(ctx); err != nil {
		return nil, err
	}
	file, decoded, err := u.encode(ctx)
	if err != nil {
		return nil, err
	}
	sections := findSections(file)
	file = appendCustom(file, "linking", w.linking())
	code, err := w.relocateCode(decoded, sections[wasm.SectionCode])
	file = code.appendTo(file, "reloc.CODE", sections[wasm.SectionCode])
	data := w.relocateData(decoded, sections[wasm.SectionData])
	file = data.appendTo(file, "reloc.DATA", sections[wasm.SectionData])
	return appendCustom(file, "target_features", w.features()), err
}

func (w *objectWriter) declareAll() (err error) {
	m := w.Module
	w.usage = survey(m, func(s *ir.Symbol) bool { return s.Linkage != ir.Imported })
	w.declare(&ir.Symbol{Name: stackPointerName, Kind: ir.GlobalSymbol, Linkage: ir.Imported, Type: ir.Ptr})
	if w.data, err = layOutData(m, w.Ptr); err != nil {
		return err
	}
	next := uint64(0)
	for i, s := range m.Symbols {
		if s.Type == ir.V128 && s.Linkage != ir.Imported {
			return verify.InSymbol(m, s, "wasm-ld cannot read a global of type v128; use data")
		}
		if im := w.data.images[i]; s.Kind == ir.DataSymbol && s.Linkage != ir.Imported {
			if err := w.data.spellZeros(i, im.omitted()); err != nil {
				return err
			}
			next = alignUp(next, im.align)
			w.out.Datas = append(w.out.Datas, wasm.Data{Offset: w.constant(ir.Ptr, [2]uint64{next}), Bytes: padded(im.bytes, im.size)})
			w.segments, next = append(w.segments, uint32(i)), next+im.size
		}
	}
	memory := wasm.MemoryType{Limits: w.limits(alignUp(next, pageSize) / pageSize)}
	w.out.Imports = append(w.out.Imports, wasm.Import{Module: defaultOrigin, Name: "__linear_memory", Kind: wasm.ExternMemory, Memory: memory})
	if w.needsTable() {
		table := wasm.TableType{Elem: wasm.FuncRef, Limits: w.limits(0)}
		w.out.Imports = append(w.out.Imports, wasm.Import{Module: defaultOrigin, Name: tableName, Kind: wasm.ExternTable, Table: table})
	}
	return nil
}

func appendName(b []byte, name string) []byte {
	return append(binary.AppendU32(b, uint32(len(name))), name...)
}

func appendCustom(file []byte, name string, content []byte) []byte {
	return appendName(append(file, wasm.SectionCustom), string(append(appendName(nil, name), content...)))
}

// A list is a vector whose length is not known beforehand.
type list struct {
	count uint32
	bytes []byte
}

// add appends an entry that starts with some numbers.
func (l *list) add(numbers ...uint32) {
	l.count++
	for _, n := range numbers {
		l.bytes = binary.AppendU32(l.bytes, n)
	}
}

func (l *list) encoded() []byte { return append(binary.AppendU32(nil, l.count), l.bytes...) }

func (w *objectWriter) linking() []byte {
	var symbols, segments list
	w.entries, w.byIndex = make([]uint32, len(w.Module.Symbols)), map[[2]uint32]uint32{}
	for i, s := range w.Module.Symbols {
		if !w.used[i] {
			continue
		}
		w.entries[i], w.byIndex[[2]uint32{uint32(s.Kind), w.Index[i]}] = symbols.count, symbols.count
		flags := [...]uint32{ir.Local: symbolLocal, ir.Imported: symbolUndefined}[s.Linkage]
		if s.Origin != nil {
			flags |= symbolExplicitName
		}
		if symbols.add(uint32(symbolKinds[s.Kind]), flags); s.Kind != ir.DataSymbol {
			symbols.bytes = binary.AppendU32(symbols.bytes, w.Index[i])
		}
		if s.Kind == ir.DataSymbol || flags != symbolUndefined {
			symbols.bytes = appendName(symbols.bytes, s.Name)
		}
		if im := w.data.images[i]; s.Kind == ir.DataSymbol && s.Linkage != ir.Imported {
			symbols.bytes = binary.AppendU32(append(binary.AppendU32(symbols.bytes, segments.count), 0), uint32(im.size))
			segments.add()
			segments.bytes = append(appendName(segments.bytes, sectionOf(s, &im)+"."+s.Name), byte(bits.TrailingZeros64(im.align)), 0)
		}
	}
	if w.table = symbols.count; w.needsTable() {
		symbols.add(tableSymbol, symbolUndefined, 0)
	}
	// wasi-libc calls main by a name that tells its type.
	if main, arguments, ok := mainOf(w.Module); ok {
		alias := map[bool]string{false: "__main_void", true: "__main_argc_argv"}[arguments]
		if _, taken := w.Module.Find(alias); !taken {
			symbols.add(uint32(symbolKinds[ir.FuncSymbol]), 0, w.Index[main])
			symbols.bytes = appendName(symbols.bytes, alias)
		}
	}
	content := appendName([]byte{linkingVersion, symbolTable}, string(symbols.encoded()))
	return appendName(append(content, segmentInfo), string(segments.encoded()))
}

// sectionOf returns the name by which linkers group such data.
func sectionOf(s *ir.Symbol, im *image) string {
	switch {
	case s.ReadOnly:
		return ".rodata"
	case im.isZero():
		return ".bss"
	}
	return ".data"
}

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
	if w.Module.Symbols[symbol].Kind == ir.FuncSymbol {
		l.add(uint32(typ.function), offset, w.entries[symbol])
		return
	}
	l.add(uint32(typ.data), offset, w.entries[symbol])
	// A signed LEB128 is what follows the opcode of a constant.
	l.bytes = append(l.bytes, binary.AppendInstr(nil, &wasm.Instr{Op: wasm.OpI64Const, Value: uint64(w.Ptr.Signed(uint64(addend)))})[1:]...)
}

func (w *objectWriter) relocateCode(decoded *wasm.Module, code section) (l relocList, err error) {
	for i, relocs := range w.relocs {
		slices.SortFunc(relocs, func(a, b backend.Reloc) int { return int(a.Offset) - int(b.Offset) })
		for _, r := range relocs {
			offset := decoded.Funcs[i].Body.Offset + r.Offset - code.start
			switch index, isIndex := indexRelocs[r.Kind]; {
			case isIndex:
				l.add(uint32(index.typ), offset, w.byIndex[[2]uint32{uint32(index.kind), r.Index}])
			case r.Kind == backend.RelocType:
				l.add(typeIndexReloc, offset, r.Index)
			case r.Kind == backend.RelocTable:
				l.add(tableNumberReloc, offset, w.table)
			case r.Addend != 0 && w.Module.Symbols[r.Index].Kind == ir.FuncSymbol:
				why := fmt.Sprintf("it adds a constant to the address of the function %q, which a wasm object cannot express", w.Module.Symbols[r.Index].Name)
				return l, verify.InSymbol(w.Module, w.Module.Symbols[w.defined[i]], "%s", why)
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

// features lists the extensions in use, which a linker passes on to later tools.
func (w *objectWriter) features() []byte {
	var l list
	for _, feature := range []struct {
		name string
		used bool
	}{
		{"atomics", w.has(ir.AtomicLoad, ir.AtomicFence)},
		{"bulk-memory", w.has(ir.MemoryFill, ir.MemoryCopy)},
		{"exception-handling", w.ops[ir.Throw] || w.ops[ir.Invoke] || w.has(ir.ExnNew, ir.ExnGet)},
		{"memory64", w.Ptr == ir.I64},
		{"nontrapping-fptoint", w.has(ir.TruncSatF32S, ir.TruncSatF64U)},
		{"relaxed-simd", w.has(ir.RelaxedTruncS, ir.RelaxedDotAddS)},
		{"simd128", w.vectors},
		{"tail-call", w.has(ir.ReturnCall, ir.ReturnCallAddress)},
		// These are on in clang too.
		{"multivalue", true}, {"mutable-globals", true}, {"reference-types", true}, {"sign-ext", true},
	} {
		if feature.used {
			l.add('+')
			l.bytes = appendName(l.bytes, feature.name)
		}
	}
	return l.encoded()
}
