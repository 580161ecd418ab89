package portable

import (
	"debug/elf"
	"encoding/binary"
	"slices"
)

// An elfFile is a relocatable, little-endian ELF file of 64 bits.
type elfFile struct {
	machine     elf.Machine
	sections    []*elfSection
	definitions []*elfSymbol
}

type elfSection struct {
	elf.Section64 // without Name and Off
	name          string
	index         uint16
	content       []byte // Size bytes, unless the type is SHT_NOBITS
	relocations   []relocation
	symbol        elfSymbol // stands for its start
}

// An elfSymbol that has no section is undefined, and listed only if it is used.
type elfSymbol struct {
	name        string
	binding     elf.SymBind
	typ         elf.SymType
	visibility  elf.SymVis
	section     uint16
	value, size uint64
	index       uint32
}

type relocation struct {
	offset uint64
	typ    uint32
	symbol *elfSymbol
	addend int64
}

// section returns the section of that name, which it adds if there is none.
func (f *elfFile) section(name string, typ elf.SectionType, flags elf.SectionFlag) *elfSection {
	if i := slices.IndexFunc(f.sections, func(s *elfSection) bool { return s.name == name }); i >= 0 {
		return f.sections[i]
	}
	s := &elfSection{name: name, index: uint16(len(f.sections) + 1)}
	s.Type, s.Flags, s.Addralign = uint32(typ), uint64(flags), 1
	s.symbol = elfSymbol{typ: elf.STT_SECTION, section: s.index}
	f.sections = append(f.sections, s)
	return s
}

// add appends content and zeros up to size, and returns where that starts.
func (s *elfSection) add(content []byte, size, align uint64) (start uint64) {
	start, s.Addralign = alignUp(s.Size, align), max(s.Addralign, align)
	if s.Size = start + size; s.Type != uint32(elf.SHT_NOBITS) {
		s.content = padded(append(padded(s.content, start), content...), s.Size)
	}
	return start
}

// addRecord appends one of debug/elf's structures.
func (s *elfSection) addRecord(record any) {
	s.Entsize = uint64(binary.Size(record))
	s.add(appendRecord(nil, record), s.Entsize, addressSize)
}

func (s *elfSection) addString(text string) uint32 {
	return uint32(s.add([]byte(text), uint64(len(text)+1), 1))
}

func appendRecord(b []byte, record any) []byte {
	b, _ = binary.Append(b, binary.LittleEndian, record) // fails only for a type that has no fixed size
	return b
}

// define is elfSection.add for what a symbol names.
func (f *elfFile) define(symbol *elfSymbol, typ elf.SymType, s *elfSection, content []byte, size, align uint64) uint64 {
	symbol.typ, symbol.section, symbol.value, symbol.size = typ, s.index, s.add(content, size, align), size
	f.definitions = append(f.definitions, symbol)
	return symbol.value
}

// addSymbolTable numbers the symbols. The local ones must come first.
func (f *elfFile) addSymbolTable() *elfSection {
	symbols := slices.Clone(f.definitions)
	for _, s := range f.sections {
		for _, r := range s.relocations {
			symbols = append(symbols, r.symbol)
		}
	}
	table, names := f.section(".symtab", elf.SHT_SYMTAB, 0), f.section(".strtab", elf.SHT_STRTAB, 0)
	table.addRecord(elf.Sym64{Name: names.addString("")})
	count := uint32(1)
	for _, local := range [...]bool{true, false} {
		table.Link, table.Info = uint32(names.index), count
		for _, s := range symbols {
			if s.index != 0 || (s.binding == elf.STB_LOCAL) != local {
				continue
			}
			s.index, count = count, count+1
			entry := elf.Sym64{Info: elf.ST_INFO(s.binding, s.typ), Other: uint8(s.visibility), Shndx: s.section, Value: s.value, Size: s.size}
			if s.name != "" {
				entry.Name = names.addString(s.name)
			}
			table.addRecord(entry)
		}
	}
	return table
}

func (f *elfFile) encode() []byte {
	table := f.addSymbolTable()
	for _, s := range f.sections {
		if len(s.relocations) == 0 {
			continue
		}
		list := f.section(".rela"+s.name, elf.SHT_RELA, elf.SHF_INFO_LINK)
		list.Link, list.Info = uint32(table.index), uint32(s.index)
		for _, r := range s.relocations {
			list.addRecord(elf.Rela64{Off: r.offset, Info: elf.R_INFO(r.symbol.index, r.typ), Addend: r.addend})
		}
	}
	names := f.section(".shstrtab", elf.SHT_STRTAB, 0)
	names.addString("")
	for _, s := range f.sections {
		s.Name = names.addString(s.name)
	}

	header := elf.Header64{
		Type: uint16(elf.ET_REL), Machine: uint16(f.machine), Version: uint32(elf.EV_CURRENT),
		Ehsize: uint16(binary.Size(elf.Header64{})), Shentsize: uint16(binary.Size(elf.Section64{})),
		Shnum: uint16(len(f.sections) + 1), Shstrndx: names.index,
	}
	copy(header.Ident[:], append([]byte(elf.ELFMAG), byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)))
	file, headers := make([]byte, header.Ehsize), make([]byte, header.Shentsize)
	for _, s := range f.sections {
		s.Off = alignUp(uint64(len(file)), s.Addralign)
		file, headers = append(padded(file, s.Off), s.content...), appendRecord(headers, s.Section64)
	}
	header.Shoff = alignUp(uint64(len(file)), addressSize)
	copy(file, appendRecord(nil, header))
	return append(padded(file, header.Shoff), headers...)
}
