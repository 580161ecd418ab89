package elfobject

import (
	"debug/elf"
	"encoding/binary"
	"slices"
)

// Encode returns the file: its header, the content of each section, and then the sections'
// headers. It adds the tables to f as sections, so it may be called only once.
func (f *File) Encode() []byte {
	symbolTable := f.addSymbolTable()
	f.addRelocationTables(symbolTable)
	sectionNames := f.addSectionNames()

	header := elf.Header64{
		Type:      uint16(elf.ET_REL),
		Machine:   uint16(f.Machine),
		Version:   uint32(elf.EV_CURRENT),
		Ehsize:    uint16(binary.Size(elf.Header64{})),
		Shentsize: uint16(binary.Size(elf.Section64{})),
		Shnum:     uint16(len(f.sections) + 1),
		Shstrndx:  sectionNames.index,
	}
	copy(header.Ident[:], elf.ELFMAG)
	header.Ident[elf.EI_CLASS] = byte(elf.ELFCLASS64)
	header.Ident[elf.EI_DATA] = byte(elf.ELFDATA2LSB)
	header.Ident[elf.EI_VERSION] = byte(elf.EV_CURRENT)

	file := make([]byte, header.Ehsize)
	sectionHeaders := make([]byte, header.Shentsize) // that of section 0 is all zeros
	for _, s := range f.sections {
		s.header.Off = alignUp(uint64(len(file)), s.header.Addralign)
		file = append(padded(file, s.header.Off), s.content...)
		sectionHeaders = appendRecord(sectionHeaders, s.header)
	}
	header.Shoff = alignUp(uint64(len(file)), AddressSize)
	copy(file, appendRecord(nil, header))
	return append(padded(file, header.Shoff), sectionHeaders...)
}

// addSymbolTable lists and numbers the symbols that are defined or used.
func (f *File) addSymbolTable() *Section {
	symbols := slices.Clone(f.definitions)
	for _, s := range f.sections {
		for _, r := range s.relocations {
			symbols = append(symbols, r.Symbol)
		}
	}
	table := f.Section(".symtab", elf.SHT_SYMTAB, 0)
	names := f.Section(".strtab", elf.SHT_STRTAB, 0)
	table.header.Link = uint32(names.index)
	table.addRecord(elf.Sym64{Name: names.addString("")}) // symbol 0 is reserved

	next := uint32(1)
	list := func(s *Symbol) {
		if s.index == 0 {
			s.index = next
			next++
			table.addRecord(s.entry(names))
		}
	}
	// ELF wants the local symbols first, and the index of the first other one in Info.
	for _, s := range symbols {
		if s.Binding == elf.STB_LOCAL {
			list(s)
		}
	}
	table.header.Info = next
	for _, s := range symbols {
		list(s)
	}
	return table
}

// entry adds the symbol's name to names, and returns its entry for the symbol table.
func (s *Symbol) entry(names *Section) elf.Sym64 {
	entry := elf.Sym64{
		Info:  elf.ST_INFO(s.Binding, s.typ),
		Other: uint8(s.Visibility),
		Shndx: s.section,
		Value: s.offset,
		Size:  s.size,
	}
	if s.Name != "" {
		entry.Name = names.addString(s.Name)
	}
	return entry
}

func (f *File) addRelocationTables(symbolTable *Section) {
	for _, s := range f.sections {
		if len(s.relocations) == 0 {
			continue
		}
		table := f.Section(".rela"+s.name, elf.SHT_RELA, elf.SHF_INFO_LINK)
		table.header.Link = uint32(symbolTable.index)
		table.header.Info = uint32(s.index)
		for _, r := range s.relocations {
			table.addRecord(elf.Rela64{Off: r.Offset, Info: elf.R_INFO(r.Symbol.index, r.Type), Addend: r.Addend})
		}
	}
}

func (f *File) addSectionNames() *Section {
	names := f.Section(".shstrtab", elf.SHT_STRTAB, 0)
	names.addString("")
	for _, s := range f.sections {
		s.header.Name = names.addString(s.name)
	}
	return names
}

// addRecord appends one of debug/elf's structures to a table.
func (s *Section) addRecord(record any) {
	s.header.Entsize = uint64(binary.Size(record))
	s.Append(Chunk{Bytes: appendRecord(nil, record), Size: s.header.Entsize, Align: AddressSize})
}

// addString appends text and a zero to a table of strings, and returns its offset.
func (s *Section) addString(text string) uint32 {
	return uint32(s.Append(Chunk{Bytes: []byte(text), Size: uint64(len(text) + 1), Align: 1}))
}

func appendRecord(b []byte, record any) []byte {
	b, _ = binary.Append(b, binary.LittleEndian, record) // fails only for a type that has no fixed size
	return b
}
