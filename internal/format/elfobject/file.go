// Package elfobject writes relocatable ELF files that are little-endian and have 64 bits. The
// standard library's debug/elf, whose names it uses, can only read them.
//
// Make a File, add sections, define symbols in them and add relocations; then call Encode.
// file.go holds those parts, encode.go lays out the file and its tables, and unwind.go writes
// the section .eh_frame.
package elfobject

import (
	"debug/elf"
	"slices"
)

// AddressSize is the size of an address in bytes.
const AddressSize = 8

// A File is an object that is being written.
type File struct {
	Machine elf.Machine

	sections    []*Section
	definitions []*Symbol
}

// A Section is a section of a File.
type Section struct {
	header      elf.Section64 // Encode fills in Name and Off
	name        string
	index       uint16
	content     []byte // header.Size bytes, unless the type is SHT_NOBITS
	relocations []Relocation
	start       Symbol
}

// A Symbol is undefined until it is given to Define. An undefined symbol is listed only if a
// relocation uses it.
type Symbol struct {
	Name       string
	Binding    elf.SymBind
	Visibility elf.SymVis

	typ          elf.SymType
	section      uint16
	offset, size uint64
	index        uint32 // in the symbol table, once it is there
}

// A Relocation asks the linker to put a symbol's address, plus Addend, at an offset in a section.
type Relocation struct {
	Offset uint64
	Type   uint32 // one of the machine's, such as an elf.R_X86_64
	Symbol *Symbol
	Addend int64
}

// A Chunk is a run of bytes for a section: Bytes, then zeros up to Size.
type Chunk struct {
	Bytes       []byte
	Size, Align uint64
}

// Section returns the section of that name, which it adds if there is none.
func (f *File) Section(name string, typ elf.SectionType, flags elf.SectionFlag) *Section {
	if i := slices.IndexFunc(f.sections, func(s *Section) bool { return s.name == name }); i >= 0 {
		return f.sections[i]
	}
	index := uint16(len(f.sections) + 1) // section 0 is reserved
	s := &Section{
		header: elf.Section64{Type: uint32(typ), Flags: uint64(flags), Addralign: 1},
		name:   name,
		index:  index,
		start:  Symbol{typ: elf.STT_SECTION, section: index},
	}
	f.sections = append(f.sections, s)
	return s
}

// Define appends a chunk to a section, makes symbol name it, and returns its offset.
func (f *File) Define(symbol *Symbol, typ elf.SymType, s *Section, chunk Chunk) uint64 {
	symbol.typ = typ
	symbol.section = s.index
	symbol.offset = s.Append(chunk)
	symbol.size = chunk.Size
	f.definitions = append(f.definitions, symbol)
	return symbol.offset
}

// Offset returns where a defined symbol is in its section.
func (s *Symbol) Offset() uint64 { return s.offset }

// Append appends a chunk, and returns its offset.
func (s *Section) Append(chunk Chunk) uint64 {
	start := alignUp(s.header.Size, chunk.Align)
	s.header.Size = start + chunk.Size
	s.header.Addralign = max(s.header.Addralign, chunk.Align)
	if s.HasContent() {
		s.content = append(padded(s.content, start), chunk.Bytes...)
		s.content = padded(s.content, s.header.Size)
	}
	return start
}

// Pad appends a filler byte until the size is a multiple of align.
func (s *Section) Pad(align uint64, filler byte) {
	for s.header.Size%align != 0 {
		s.Append(Chunk{Bytes: []byte{filler}, Size: 1, Align: 1})
	}
}

// Relocate adds a relocation.
func (s *Section) Relocate(r Relocation) { s.relocations = append(s.relocations, r) }

// Start returns the symbol that stands for the start of the section.
func (s *Section) Start() *Symbol { return &s.start }

// Size returns the section's size so far.
func (s *Section) Size() uint64 { return s.header.Size }

// HasContent is false for a section of zeros that take no room in the file.
func (s *Section) HasContent() bool { return s.header.Type != uint32(elf.SHT_NOBITS) }

// Content returns the section's bytes, which the caller may change until more are appended.
func (s *Section) Content() []byte { return s.content }

func alignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }

// padded returns b with zeros up to a size that is not below its own.
func padded(b []byte, size uint64) []byte { return append(b, make([]byte, size-uint64(len(b)))...) }
