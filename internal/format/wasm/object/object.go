// Package object turns a wasm module into a relocatable object, which wasm-ld can link. It
// appends the custom sections that Linking.md in WebAssembly/tool-conventions defines: "linking"
// with the symbols and segments, "reloc.CODE" and "reloc.DATA", and "target_features".
//
// object.go has the symbols and segments, and reloc.go the relocations.
package object

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// LinkingSection names the custom section that marks a module as an object.
const LinkingSection = "linking"

// Metadata is what a linker needs to know besides the module.
type Metadata struct {
	Symbols  []Symbol
	Segments []Segment // one for each of the module's data segments
	// The relocations must be in order of their places in the file.
	CodeRelocs, DataRelocs []Reloc
	// Features names the extensions in use, which the linker passes on to later tools.
	Features []string
}

// A Symbol is an entry of the symbol table.
type Symbol struct {
	Kind  SymbolKind
	Flags SymbolFlags
	Name  string
	// Index is in the index space of the symbol's kind. For data it is that of the segment that
	// the symbol starts.
	Index uint32
	Size  uint32 // of data
}

// A SymbolKind says what a symbol names.
type SymbolKind uint8

// The kinds of symbol.
const (
	Function SymbolKind = 0
	Data     SymbolKind = 1
	Global   SymbolKind = 2
	Tag      SymbolKind = 4
	Table    SymbolKind = 5
)

// SymbolFlags are the properties of a symbol. One that has none is defined here, for all objects.
type SymbolFlags uint32

// The properties.
const (
	Local     SymbolFlags = 0x02
	Undefined SymbolFlags = 0x10
	// ExplicitName says that an import goes by the symbol's name, not by the one in the import section.
	ExplicitName SymbolFlags = 0x40
)

// A Segment describes a data segment. Linkers group segments by the start of the name, such as ".rodata.".
type Segment struct {
	Name  string
	Align uint64 // a power of two
}

// AppendTo appends the custom sections to a module in the binary format. decoded must be what
// binary.Decode makes of that file.
func (m *Metadata) AppendTo(file []byte, decoded *wasm.Module) []byte {
	sections := findSections(file)
	code, data := sections[wasm.SectionCode], sections[wasm.SectionData]
	bodyStart := func(function uint32) uint32 { return decoded.Funcs[function].Body.Offset }
	segmentStart := func(segment uint32) uint32 {
		// A segment's bytes end where the next segment's header starts.
		end := data.end
		if headers := decoded.Offsets[wasm.SectionData]; int(segment)+1 < len(headers) {
			end = headers[segment+1]
		}
		return end - uint32(len(decoded.Datas[segment].Bytes))
	}

	file = appendCustom(file, LinkingSection, m.linking())
	file = appendRelocs(file, "reloc.CODE", m.CodeRelocs, code, bodyStart)
	file = appendRelocs(file, "reloc.DATA", m.DataRelocs, data, segmentStart)
	return appendCustom(file, "target_features", appendVector(nil, m.Features, appendFeature))
}

func (m *Metadata) linking() []byte {
	const version, segmentInfo, symbolTable = 2, 5, 8
	b := []byte{version, symbolTable}
	b = appendSized(b, appendVector(nil, m.Symbols, appendSymbol))
	b = append(b, segmentInfo)
	return appendSized(b, appendVector(nil, m.Segments, appendSegment))
}

func appendSymbol(b []byte, s Symbol) []byte {
	b = appendNumbers(b, uint32(s.Kind), uint32(s.Flags))
	defined := s.Flags&Undefined == 0
	if s.Kind == Data {
		b = appendSized(b, s.Name)
		if defined {
			const offsetInSegment = 0
			b = appendNumbers(b, s.Index, offsetInSegment, s.Size)
		}
		return b
	}
	b = appendNumbers(b, s.Index)
	if defined || s.Flags&ExplicitName != 0 {
		b = appendSized(b, s.Name)
	}
	return b
}

func appendSegment(b []byte, s Segment) []byte {
	const noFlags = 0
	b = appendSized(b, s.Name)
	return appendNumbers(b, uint32(bits.TrailingZeros64(s.Align)), noFlags)
}

func appendFeature(b []byte, name string) []byte {
	const used = '+'
	return appendSized(append(b, used), name)
}

func appendCustom(file []byte, name string, content []byte) []byte {
	payload := append(appendSized(nil, name), content...)
	return appendSized(append(file, wasm.SectionCustom), payload)
}

func appendVector[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = binary.AppendU32(b, uint32(len(items)))
	for _, item := range items {
		b = appendItem(b, item)
	}
	return b
}

func appendSized[T string | []byte](b []byte, content T) []byte {
	b = binary.AppendU32(b, uint32(len(content)))
	return append(b, content...)
}

func appendNumbers(b []byte, numbers ...uint32) []byte {
	for _, n := range numbers {
		b = binary.AppendU32(b, n)
	}
	return b
}
