package object

import (
	endian "encoding/binary"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// A Reloc is a number in code or data that the linker must fill in.
type Reloc struct {
	Type RelocType
	// The number is Offset bytes into the code of the defined function Within, or into the
	// bytes of the data segment Within.
	Within, Offset uint32
	Symbol         uint32 // its index in the symbol table, or for TypeIndexLEB that of a type
	Addend         int64  // only for the address of data
}

// A RelocType says what a number stands for, and how it is encoded.
type RelocType uint8

// The types, which Linking.md names with the prefix R_WASM_. A table index is the address of a
// function, and a memory address that of data.
const (
	FunctionIndexLEB RelocType = 0
	TableIndexSLEB   RelocType = 1
	TableIndexI32    RelocType = 2
	MemoryAddrLEB    RelocType = 3
	MemoryAddrSLEB   RelocType = 4
	MemoryAddrI32    RelocType = 5
	TypeIndexLEB     RelocType = 6
	GlobalIndexLEB   RelocType = 7
	TagIndexLEB      RelocType = 10
	MemoryAddrLEB64  RelocType = 14
	MemoryAddrSLEB64 RelocType = 15
	MemoryAddrI64    RelocType = 16
	TableIndexSLEB64 RelocType = 18
	TableIndexI64    RelocType = 19
	TableNumberLEB   RelocType = 20
)

func (t RelocType) hasAddend() bool {
	switch t {
	case MemoryAddrLEB, MemoryAddrSLEB, MemoryAddrI32, MemoryAddrLEB64, MemoryAddrSLEB64, MemoryAddrI64:
		return true
	}
	return false
}

// A section says which of a file's sections one is, and where its content lies.
type section struct{ index, start, end uint32 }

// findSections returns the sections of a well-formed file, by id.
func findSections(file []byte) (sections [wasm.NumSections]section) {
	const preambleSize = 8
	at := uint32(preambleSize)
	for index := uint32(0); int(at) < len(file); index++ {
		id := file[at]
		size, sizeLength := endian.Uvarint(file[at+1:])
		start := at + 1 + uint32(sizeLength)
		at = start + uint32(size)
		sections[id] = section{index: index, start: start, end: at}
	}
	return sections
}

// appendRelocs appends the section that relocates target, unless it would be empty. startOf
// returns the offset in the file of what a relocation is within.
func appendRelocs(file []byte, name string, relocs []Reloc, target section, startOf func(uint32) uint32) []byte {
	if len(relocs) == 0 {
		return file
	}
	content := binary.AppendU32(nil, target.index)
	content = appendVector(content, relocs, func(b []byte, r Reloc) []byte {
		offsetInSection := startOf(r.Within) + r.Offset - target.start
		b = appendNumbers(b, uint32(r.Type), offsetInSection, r.Symbol)
		if r.Type.hasAddend() {
			b = appendSigned(b, r.Addend)
		}
		return b
	})
	return appendCustom(file, name, content)
}

// appendSigned appends a signed LEB128, which is what follows the opcode of a constant.
func appendSigned(b []byte, n int64) []byte {
	constant := binary.AppendInstr(nil, &wasm.Instr{Op: wasm.OpI64Const, Value: uint64(n)})
	return append(b, constant[1:]...)
}
