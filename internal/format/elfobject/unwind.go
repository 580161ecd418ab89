package elfobject

import (
	"debug/elf"
	"encoding/binary"
)

// The section .eh_frame tells debuggers, profilers and the C++ runtime how to find a function's
// caller from any of its instructions. Its layout is that of the Linux Standard Base: one common
// entry (the CIE), and then an entry for each function (an FDE).
//
// An entry describes a table with a row for each instruction. A row says where the canonical
// frame address (CFA) is, which is the address of the word above the return address, and which
// registers are saved below it. The entry holds only the changes from row to row, as DWARF's call
// frame instructions.

// The call frame instructions. The first three hold an operand in their low six bits.
const (
	cfaAdvance      = 0x40 // DW_CFA_advance_loc
	cfaSavedAt      = 0x80 // DW_CFA_offset
	cfaRestore      = 0xc0 // DW_CFA_restore
	cfaAdvanceLong  = 0x04 // DW_CFA_advance_loc4
	cfaDefine       = 0x0c // DW_CFA_def_cfa
	cfaDefineOffset = 0x0e // DW_CFA_def_cfa_offset
)

// lengthSize is the size of the length that starts each entry.
const lengthSize = 4

// An UnwindMachine is what unwind tables need to know of a processor.
type UnwindMachine struct {
	SP, FP, ReturnAddress uint16 // DWARF's numbers for these registers
	EntryDepth            uint32 // the depth at a function's first instruction
	Relative32            uint32 // the type of a relocation for a distance of 32 bits
}

// A Frame describes one function's use of the stack.
type Frame struct {
	Start       uint64 // of the function in its section
	Size        uint32 // of its code
	PrologueEnd uint32
	// Saved has the register that each word of the frame holds, from the return address down.
	Saved []uint16
	// Dynamic says that the function allocates on the stack, so that after its prologue only the
	// frame pointer finds the frame.
	Dynamic bool
	Depths  []Depth // in order
}

// A Depth says how many bytes the stack pointer is below the return address, from an offset in
// a function on. While the return address is still in a register, that is minus one word.
type Depth struct{ PC, Bytes uint32 }

// An UnwindTable is the section .eh_frame.
type UnwindTable struct {
	section *Section
	machine UnwindMachine
	onEntry unwindRow // as the common entry leaves it
}

// NewUnwindTable adds the section to f, with its common entry.
func (f *File) NewUnwindTable(machine UnwindMachine) *UnwindTable {
	const (
		version      = 1
		codeUnit     = 1    // an advance counts bytes
		minusOneWord = 0x78 // as a signed LEB128; the place of a saved register counts these
		extraBytes   = 1    // "zR" announces one, which says how an entry gives its function's address:
		relative32   = 0x1b // as a signed distance of 32 bits
	)
	w := rowWriter{machine: machine, saved: []uint16{machine.ReturnAddress}}
	w.code = []byte{0, 0, 0, 0, version, 'z', 'R', 0, codeUnit, minusOneWord, byte(machine.ReturnAddress), extraBytes, relative32}
	w.change(0, w.rowAt(machine.EntryDepth))

	section := f.Section(".eh_frame", elf.SHT_PROGBITS, elf.SHF_ALLOC)
	t := &UnwindTable{section: section, machine: machine, onEntry: w.row}
	t.addEntry(w.code)
	return t
}

// Add adds the entry of a function in the section text.
func (t *UnwindTable) Add(text *Section, frame Frame) {
	const addressOffset = lengthSize + 4
	header := struct {
		toCommon, address, size uint32
		extraBytes              uint8
	}{toCommon: uint32(t.section.Size() + lengthSize), size: frame.Size}

	w := rowWriter{machine: t.machine, saved: frame.Saved, code: appendRecord(nil, header), row: t.onEntry}
	w.describe(frame)
	entry := t.addEntry(w.code)
	t.section.Relocate(Relocation{Offset: entry + addressOffset, Type: t.machine.Relative32, Symbol: text.Start(), Addend: int64(frame.Start)})
}

// addEntry pads an entry with zeros, which are instructions that do nothing, and returns its offset.
func (t *UnwindTable) addEntry(body []byte) uint64 {
	size := alignUp(lengthSize+uint64(len(body)), AddressSize)
	length := binary.LittleEndian.AppendUint32(nil, uint32(size-lengthSize))
	return t.section.Append(Chunk{Bytes: append(length, body...), Size: size, Align: AddressSize})
}

// An unwindRow says that the CFA is a register plus an offset, and how many of the frame's
// words hold their saved registers.
type unwindRow struct {
	base   uint16
	offset uint32
	saved  int
}

// A rowWriter appends the instructions that lead from one row to the next.
type rowWriter struct {
	machine UnwindMachine
	saved   []uint16
	code    []byte
	pc      uint32
	row     unwindRow // holds from pc on
}

// rowAt returns the row for a depth. A register is saved for as long as its word is on the stack.
func (w *rowWriter) rowAt(depth uint32) unwindRow {
	offset := depth + AddressSize
	return unwindRow{base: w.machine.SP, offset: offset, saved: min(len(w.saved), int(offset/AddressSize))}
}

func (w *rowWriter) describe(frame Frame) {
	// The return address and the frame pointer are saved first. The other registers keep their
	// values until the prologue ends, so no row needs to say sooner where they are saved.
	const linkWords = 2
	whole := w.row // the row of the whole frame, as the prologue leaves it
	depths := frame.Depths
	for len(depths) > 0 && depths[0].PC <= frame.PrologueEnd {
		whole = w.rowAt(depths[0].Bytes)
		row := whole
		row.saved = min(row.saved, linkWords)
		w.change(depths[0].PC, row)
		depths = depths[1:]
	}

	inBody := func(pc uint32, row unwindRow) {
		if frame.Dynamic && row == whole {
			row.base = w.machine.FP
			row.offset = linkWords * AddressSize
		}
		w.change(pc, row)
	}
	inBody(frame.PrologueEnd, whole)
	for _, depth := range depths {
		inBody(depth.PC, w.rowAt(depth.Bytes))
	}
}

// change makes row hold from pc on.
func (w *rowWriter) change(pc uint32, row unwindRow) {
	if row == w.row {
		return
	}
	w.advance(pc)
	switch {
	case row.base != w.row.base:
		w.code = append(w.code, cfaDefine, byte(row.base))
		w.code = binary.AppendUvarint(w.code, uint64(row.offset))
	case row.offset != w.row.offset:
		w.code = append(w.code, cfaDefineOffset)
		w.code = binary.AppendUvarint(w.code, uint64(row.offset))
	}
	for i := w.row.saved; i < row.saved; i++ {
		w.code = append(w.code, cfaSavedAt|byte(w.saved[i]), byte(i+1))
	}
	for i := row.saved; i < w.row.saved; i++ {
		w.code = append(w.code, cfaRestore|byte(w.saved[i]))
	}
	w.row = row
}

func (w *rowWriter) advance(pc uint32) {
	const maxShort = 1<<6 - 1
	switch distance := pc - w.pc; {
	case distance > maxShort:
		w.code = append(w.code, cfaAdvanceLong)
		w.code = binary.LittleEndian.AppendUint32(w.code, distance)
	case distance > 0:
		w.code = append(w.code, cfaAdvance|byte(distance))
	}
	w.pc = pc
}
