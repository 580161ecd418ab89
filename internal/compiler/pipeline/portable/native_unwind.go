package portable

import (
	"debug/elf"
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
)

// .eh_frame tells debuggers, profilers and the C++ runtime how to find a function's
// caller from any of its instructions. The layout is that of the Linux Standard Base,
// and the rules are DWARF's call frame instructions. A frame's address is that of the
// word above its return address.

// The instructions. The first three hold an operand in their low six bits.
const (
	cfaAdvance     = 0x40
	cfaSavedAt     = 0x80
	cfaRestore     = 0xc0
	cfaAdvanceLong = 0x04
	cfaDefine      = 0x0c
	cfaDefineSize  = 0x0e
)

// addUnwindTables writes one common entry, and then one for each function.
func (w *nativeWriter) addUnwindTables(pieces []machcode.Piece, text *elfSection) {
	const version, codeUnit, minusOneWord, relative32 = 1, 1, 0x78, 0x1b
	const lengthSize, addressAt = 4, 8
	section := w.section(".eh_frame", elf.SHT_PROGBITS, elf.SHF_ALLOC)
	add := func(body []byte) uint64 {
		size := alignUp(lengthSize+uint64(len(body)), addressSize) // zeros do nothing
		return section.add(append(binary.LittleEndian.AppendUint32(nil, uint32(size-lengthSize)), body...), size, addressSize)
	}
	registers := w.Machine.C.DWARF
	onEntry := frameRules{DWARFRegisters: registers, saved: []uint16{registers.ReturnAddress}}
	onEntry.code = []byte{0, 0, 0, 0, version, 'z', 'R', 0, codeUnit, minusOneWord, byte(registers.ReturnAddress), 1, relative32}
	onEntry.change(0, onEntry.at(w.Machine.entryDepth))
	add(onEntry.code)
	for i := range pieces {
		rules := onEntry
		rules.code = appendRecord(nil, struct {
			toCommon, address, size uint32
			moreBytes               uint8
		}{toCommon: uint32(section.Size + lengthSize), size: uint32(len(pieces[i].Code))})
		rules.describe(&pieces[i])
		start := int64(w.symbols[w.defined[i]].value)
		section.relocations = append(section.relocations, relocation{add(rules.code) + addressAt, w.Machine.relative, &text.symbol, start})
	}
}

// A frameRow says where the frame's address is, and how many registers are in the frame.
type frameRow struct {
	base  uint16
	size  uint32
	saved int
}

// frameRules holds the instructions that lead to a row.
type frameRules struct {
	mach.DWARFRegisters
	saved []uint16
	code  []byte
	pc    uint32
	row   frameRow
}

// at returns the row for a depth. A register is saved for as long as its word is on the stack.
func (r *frameRules) at(depth uint32) frameRow {
	size := depth + addressSize
	return frameRow{r.SP, size, min(len(r.saved), int(size/addressSize))}
}

func (r *frameRules) describe(p *machcode.Piece) {
	// Until the prologue ends, all but the return address and the frame pointer are as they came.
	const savedFirst = 2
	r.saved = p.Prologue.Saved
	whole := r.row // as the prologue leaves it
	inBody := func(pc uint32, row frameRow) {
		if p.Prologue.Dynamic && row == whole {
			row.base, row.size = r.FP, savedFirst*addressSize
		}
		r.change(pc, row)
	}
	for e := range machcode.ReadEvents(p.Events) {
		if row := r.at(e.Value); e.Kind == machcode.Depth && e.PC <= p.Prologue.End {
			whole, row.saved = row, min(row.saved, savedFirst)
			r.change(e.PC, row)
		}
	}
	inBody(p.Prologue.End, whole)
	for e := range machcode.ReadEvents(p.Events) {
		if e.Kind == machcode.Depth && e.PC > p.Prologue.End {
			inBody(e.PC, r.at(e.Value))
		}
	}
}

// change makes row hold from pc on.
func (r *frameRules) change(pc uint32, row frameRow) {
	switch distance := pc - r.pc; {
	case row == r.row:
		return
	case distance >= cfaAdvance:
		r.code = binary.LittleEndian.AppendUint32(append(r.code, cfaAdvanceLong), distance)
	case distance > 0:
		r.code = append(r.code, cfaAdvance|byte(distance))
	}
	if row.base != r.row.base {
		r.code = binary.AppendUvarint(append(r.code, cfaDefine, byte(row.base)), uint64(row.size))
	} else if row.size != r.row.size {
		r.code = binary.AppendUvarint(append(r.code, cfaDefineSize), uint64(row.size))
	}
	for i := r.row.saved; i < row.saved; i++ {
		r.code = append(r.code, cfaSavedAt|byte(r.saved[i]), byte(i+1))
	}
	for i := row.saved; i < r.row.saved; i++ {
		r.code = append(r.code, cfaRestore|byte(r.saved[i]))
	}
	r.pc, r.row = pc, row
}
