package portable

import (
	"context"
	"math/bits"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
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

var symbolKinds = [...]uint32{ssa.FuncSymbol: 0, ssa.DataSymbol: 1, ssa.GlobalSymbol: 2, ssa.TagSymbol: 4}

// An objectWriter adds to a module what a linker needs.
type objectWriter struct {
	*wasmUnit
	segments []uint32           // the symbol of each
	entries  []uint32           // by symbol: its place in the symbol table
	byIndex  map[indexed]uint32 // the same, by index
	table    uint32             // the entry of the function table
}

// An indexed is a function, a global or a tag, as code names it.
type indexed struct {
	kind  ssa.SymbolKind
	index uint32
}

// WasmObject returns a relocatable object for wasm-ld.
func WasmObject(ctx context.Context, m *ssa.Module, options WasmOptions) ([]byte, error) {
	u, err := newWasmUnit(m, options)
	if err != nil {
		return nil, err
	}
	w := objectWriter{wasmUnit: u}
	if err := w.declareAll(); err != nil {
		return nil, err
	}
	if err := u.compileBodies(ctx); err != nil {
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
	w.usage = survey(m, func(s *ssa.Symbol) bool { return s.Linkage != ssa.Imported })
	w.declare(&ssa.Symbol{Name: stackPointerName, Kind: ssa.GlobalSymbol, Linkage: ssa.Imported, Type: ssa.Ptr})
	if w.data, err = layOutData(m, w.Ptr); err != nil {
		return err
	}
	next := uint64(0)
	for i, s := range m.Symbols {
		if s.Type == ssa.V128 && s.Linkage != ssa.Imported {
			return verify.InSymbol(m, s, "wasm-ld cannot read a global of type v128; use data")
		}
		if im := w.data.images[i]; s.Kind == ssa.DataSymbol && s.Linkage != ssa.Imported {
			if err := w.data.spellZeros(i, im.omitted()); err != nil {
				return err
			}
			next = alignUp(next, im.align)
			w.out.Datas = append(w.out.Datas, wasm.Data{Offset: w.constant(ssa.Ptr, [2]uint64{next}), Bytes: padded(im.bytes, im.size)})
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

func appendSized[T string | []byte](b []byte, content T) []byte {
	return append(binary.AppendU32(b, uint32(len(content))), content...)
}

func appendCustom(file []byte, name string, content []byte) []byte {
	return appendSized(append(file, wasm.SectionCustom), append(appendSized(nil, name), content...))
}

// A list is a vector whose length is not known beforehand.
type list struct {
	count uint32
	bytes []byte
}

// add appends an entry that starts with some numbers.
func (l *list) add(numbers ...uint32) {
	l.count++
	l.appendNumbers(numbers...)
}

// appendName and appendNumbers continue the last entry.
func (l *list) appendName(name string) { l.bytes = appendSized(l.bytes, name) }

func (l *list) appendNumbers(numbers ...uint32) {
	for _, n := range numbers {
		l.bytes = binary.AppendU32(l.bytes, n)
	}
}

func (l *list) encoded() []byte { return append(binary.AppendU32(nil, l.count), l.bytes...) }

// linking returns the section that lists the symbols and describes the segments.
func (w *objectWriter) linking() []byte {
	var symbols, segments list
	w.entries, w.byIndex = make([]uint32, len(w.Module.Symbols)), map[indexed]uint32{}
	for i, s := range w.Module.Symbols {
		if !w.used[i] {
			continue
		}
		w.entries[i] = symbols.count
		flags := [...]uint32{ssa.Local: symbolLocal, ssa.Imported: symbolUndefined}[s.Linkage]
		if s.Kind == ssa.DataSymbol {
			addDataSymbol(&symbols, &segments, s, flags, &w.data.images[i])
			continue
		}
		if w.byIndex[indexed{s.Kind, w.Index[i]}] = symbols.count; s.Origin != nil {
			flags |= symbolExplicitName
		}
		// An import goes by the name that it is imported under, unless it has its own.
		if symbols.add(symbolKinds[s.Kind], flags, w.Index[i]); flags != symbolUndefined {
			symbols.appendName(s.Name)
		}
	}
	if w.table = symbols.count; w.needsTable() {
		symbols.add(tableSymbol, symbolUndefined, 0)
	}
	w.addMainAlias(&symbols)
	content := appendSized([]byte{linkingVersion, symbolTable}, symbols.encoded())
	return appendSized(append(content, segmentInfo), segments.encoded())
}

// addDataSymbol gives each definition a segment of its own.
func addDataSymbol(symbols, segments *list, s *ssa.Symbol, flags uint32, im *image) {
	symbols.add(symbolKinds[ssa.DataSymbol], flags)
	if symbols.appendName(s.Name); s.Linkage == ssa.Imported {
		return
	}
	symbols.appendNumbers(segments.count, 0, uint32(im.size))
	segments.add()
	segments.appendName(sectionOf(s, im) + "." + s.Name)
	segments.appendNumbers(uint32(bits.TrailingZeros64(im.align)), 0)
}

// addMainAlias gives main the name by which wasi-libc calls it, which tells its type.
func (w *objectWriter) addMainAlias(symbols *list) {
	main, arguments, ok := mainOf(w.Module)
	alias := "__main_void"
	if arguments {
		alias = "__main_argc_argv"
	}
	if _, taken := w.Module.Find(alias); ok && !taken {
		symbols.add(symbolKinds[ssa.FuncSymbol], 0, w.Index[main])
		symbols.appendName(alias)
	}
}

// sectionOf returns the name by which linkers group such data.
func sectionOf(s *ssa.Symbol, im *image) string {
	switch {
	case s.ReadOnly:
		return ".rodata"
	case im.isZero():
		return ".bss"
	}
	return ".data"
}

// features lists the extensions in use, which a linker passes on to later tools.
func (w *objectWriter) features() []byte {
	var l list
	for _, feature := range []struct {
		name string
		used bool
	}{
		{"atomics", w.has(ssa.AtomicLoad, ssa.AtomicFence)},
		{"bulk-memory", w.has(ssa.MemoryFill, ssa.MemoryCopy)},
		{"exception-handling", w.ops[ssa.Throw] || w.ops[ssa.Invoke] || w.has(ssa.ExnNew, ssa.ExnGet)},
		{"memory64", w.Ptr == ssa.I64},
		{"nontrapping-fptoint", w.has(ssa.TruncSatF32S, ssa.TruncSatF64U)},
		{"relaxed-simd", w.has(ssa.RelaxedTruncS, ssa.RelaxedDotAddS)},
		{"simd128", w.vectors},
		{"tail-call", w.has(ssa.ReturnCall, ssa.ReturnCallAddress)},
		// These are on in clang too.
		{"multivalue", true}, {"mutable-globals", true}, {"reference-types", true}, {"sign-ext", true},
	} {
		if feature.used {
			l.add('+')
			l.appendName(feature.name)
		}
	}
	return l.encoded()
}
