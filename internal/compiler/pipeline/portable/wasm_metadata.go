package portable

import (
	"cmp"
	"slices"

	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/object"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A metadataBuilder describes a compiled module to the linker. An entry is a place in the
// object's symbol table.
type metadataBuilder struct {
	*wasmUnit
	meta          object.Metadata
	entryOfSymbol []uint32
	entryOfIndex  map[wasmIndex]uint32
	entryOfTable  uint32
}

// A wasmIndex is a function, a global or a tag, as code names it.
type wasmIndex struct {
	kind  ssa.SymbolKind
	index uint32
}

// metadata takes the symbol of each data segment.
func (u *wasmUnit) metadata(segments []uint32) (*object.Metadata, error) {
	b := &metadataBuilder{
		wasmUnit:      u,
		entryOfSymbol: make([]uint32, len(u.Module.Symbols)),
		entryOfIndex:  map[wasmIndex]uint32{},
	}
	for i, s := range u.Module.Symbols {
		if u.used[i] {
			b.addSymbol(i, s)
		}
	}
	if u.needsTable() {
		b.entryOfTable = b.addEntry(object.Symbol{Kind: object.Table, Flags: object.Undefined})
	}
	b.addMainAlias()
	b.relocateData(segments)
	b.meta.Features = u.features()
	return &b.meta, b.relocateCode()
}

var (
	symbolKinds = [...]object.SymbolKind{
		ssa.FuncSymbol: object.Function, ssa.DataSymbol: object.Data, ssa.GlobalSymbol: object.Global, ssa.TagSymbol: object.Tag,
	}
	linkageFlags = [...]object.SymbolFlags{ssa.Local: object.Local, ssa.Exported: 0, ssa.Imported: object.Undefined}
)

func (b *metadataBuilder) addEntry(symbol object.Symbol) uint32 {
	b.meta.Symbols = append(b.meta.Symbols, symbol)
	return uint32(len(b.meta.Symbols) - 1)
}

func (b *metadataBuilder) addSymbol(i int, s *ssa.Symbol) {
	symbol := object.Symbol{Kind: symbolKinds[s.Kind], Flags: linkageFlags[s.Linkage], Name: s.Name}
	switch {
	case s.Kind != ssa.DataSymbol:
		symbol.Index = b.Index[i]
		if s.Origin != nil {
			symbol.Flags |= object.ExplicitName
		}
	case s.Linkage != ssa.Imported:
		im := &b.data.images[i]
		symbol.Index = uint32(len(b.meta.Segments))
		symbol.Size = uint32(im.size)
		b.meta.Segments = append(b.meta.Segments, object.Segment{Name: segmentPrefix(s, im) + s.Name, Align: im.align})
	}
	entry := b.addEntry(symbol)
	b.entryOfSymbol[i] = entry
	if s.Kind != ssa.DataSymbol {
		b.entryOfIndex[wasmIndex{s.Kind, symbol.Index}] = entry
	}
}

// segmentPrefix returns the start of the name by which linkers group such data.
func segmentPrefix(s *ssa.Symbol, im *image) string {
	switch {
	case s.ReadOnly:
		return ".rodata."
	case im.isZero():
		return ".bss."
	}
	return ".data."
}

// addMainAlias gives main the name by which wasi-libc calls it, which tells its type.
func (b *metadataBuilder) addMainAlias() {
	main, hasArguments, ok := mainOf(b.Module)
	if !ok {
		return
	}
	alias := "__main_void"
	if hasArguments {
		alias = "__main_argc_argv"
	}
	if _, taken := b.Module.Find(alias); !taken {
		b.addEntry(object.Symbol{Kind: object.Function, Name: alias, Index: b.Index[main]})
	}
}

// indexRelocs has the type of each relocation of an index, and its index space.
var indexRelocs = map[wasmbackend.RelocKind]struct {
	typ  object.RelocType
	kind ssa.SymbolKind
}{
	wasmbackend.RelocFunc:   {object.FunctionIndexLEB, ssa.FuncSymbol},
	wasmbackend.RelocGlobal: {object.GlobalIndexLEB, ssa.GlobalSymbol},
	wasmbackend.RelocTag:    {object.TagIndexLEB, ssa.TagSymbol},
}

// addressTypes are the types of relocation for the address of data, and of a function.
type addressTypes struct{ data, function object.RelocType }

var addressesInCode = map[wasmbackend.RelocKind]addressTypes{
	wasmbackend.RelocConst32:  {object.MemoryAddrSLEB, object.TableIndexSLEB},
	wasmbackend.RelocConst64:  {object.MemoryAddrSLEB64, object.TableIndexSLEB64},
	wasmbackend.RelocOffset32: {data: object.MemoryAddrLEB},
	wasmbackend.RelocOffset64: {data: object.MemoryAddrLEB64},
}

var addressesInData = [...]addressTypes{
	ssa.I32: {object.MemoryAddrI32, object.TableIndexI32},
	ssa.I64: {object.MemoryAddrI64, object.TableIndexI64},
}

// addressReloc returns the relocation, without its place, for the address of a symbol.
func (b *metadataBuilder) addressReloc(types addressTypes, symbol uint32, addend int64) object.Reloc {
	entry := b.entryOfSymbol[symbol]
	if b.Module.Symbols[symbol].Kind == ssa.FuncSymbol {
		return object.Reloc{Type: types.function, Symbol: entry}
	}
	return object.Reloc{Type: types.data, Symbol: entry, Addend: b.Ptr.Signed(uint64(addend))}
}

func (b *metadataBuilder) relocateData(segments []uint32) {
	for i, symbol := range segments {
		for _, a := range b.data.images[symbol].addresses {
			reloc := b.addressReloc(addressesInData[b.Ptr], a.symbol, a.addend)
			reloc.Within = uint32(i)
			reloc.Offset = uint32(a.offset)
			b.meta.DataRelocs = append(b.meta.DataRelocs, reloc)
		}
	}
}

func (b *metadataBuilder) relocateCode() error {
	for i, relocs := range b.relocs {
		slices.SortFunc(relocs, func(x, y wasmbackend.Reloc) int { return cmp.Compare(x.Offset, y.Offset) })
		for _, r := range relocs {
			reloc, err := b.codeReloc(b.Module.Symbols[b.defined[i]], r)
			if err != nil {
				return err
			}
			reloc.Within = uint32(i)
			reloc.Offset = r.Offset
			b.meta.CodeRelocs = append(b.meta.CodeRelocs, reloc)
		}
	}
	return nil
}

// codeReloc converts a relocation that the back end made in a function, but for its place.
func (b *metadataBuilder) codeReloc(function *ssa.Symbol, r wasmbackend.Reloc) (object.Reloc, error) {
	if index, isIndex := indexRelocs[r.Kind]; isIndex {
		return object.Reloc{Type: index.typ, Symbol: b.entryOfIndex[wasmIndex{index.kind, r.Index}]}, nil
	}
	switch r.Kind {
	case wasmbackend.RelocType:
		return object.Reloc{Type: object.TypeIndexLEB, Symbol: r.Index}, nil
	case wasmbackend.RelocTable:
		return object.Reloc{Type: object.TableNumberLEB, Symbol: b.entryOfTable}, nil
	}
	if target := b.Module.Symbols[r.Index]; target.Kind == ssa.FuncSymbol && r.Addend != 0 {
		return object.Reloc{}, verify.InSymbol(b.Module, function,
			"it adds a constant to the address of the function %q, which a wasm object cannot express", target.Name)
	}
	return b.addressReloc(addressesInCode[r.Kind], r.Index, r.Addend), nil
}

// features lists the extensions of wasm that the module uses.
func (u *wasmUnit) features() (names []string) {
	for _, feature := range []struct {
		name string
		used bool
	}{
		{"atomics", u.hasWith(ssa.Atomic)},
		{"bulk-memory", u.has(ssa.MemoryFill, ssa.MemoryCopy)},
		{"exception-handling", u.has(ssa.Throw, ssa.Invoke, ssa.ExnNew, ssa.ExnIs, ssa.ExnGet)},
		{"memory64", u.Ptr == ssa.I64},
		{"nontrapping-fptoint", u.has(ssa.TruncSatF32S, ssa.TruncSatF32U, ssa.TruncSatF64S, ssa.TruncSatF64U)},
		{"relaxed-simd", u.hasWith(ssa.Relaxed)},
		{"simd128", u.vectors},
		{"tail-call", u.hasWith(ssa.IsCall | ssa.Terminator)},
		// These are on in clang too.
		{"multivalue", true}, {"mutable-globals", true}, {"reference-types", true}, {"sign-ext", true},
	} {
		if feature.used {
			names = append(names, feature.name)
		}
	}
	return names
}
