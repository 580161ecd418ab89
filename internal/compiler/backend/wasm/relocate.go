package wasm

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// The lengths of padded numbers.
const (
	padded32 = 5
	padded64 = 10
)

// indexKinds says how the first index of an instruction is relocated.
var indexKinds = map[wasm.Immediates]RelocKind{
	wasm.ImmFunc: RelocFunc, wasm.ImmGlobal: RelocGlobal, wasm.ImmTag: RelocTag, wasm.ImmTable: RelocTable,
	wasm.ImmTableTable: RelocTable, wasm.ImmTypeTable: RelocType, wasm.ImmType: RelocType,
}

// appendRelocatable appends an instruction that has numbers which a linker may change, and pads
// those. For any other instruction it does nothing, and returns false.
func (b *Backend) appendRelocatable(in instr, full *wasm.Instr) bool {
	info := in.op.Info()
	form := info.Immediates
	kind, hasIndex := indexKinds[form]
	switch {
	case in.lane&symbolic != 0:
		b.appendSymbolic(in, full)
	case hasIndex:
		b.appendOpcode(info)
		b.appendIndex(kind, full.X)
		if form == wasm.ImmTableTable || form == wasm.ImmTypeTable {
			b.appendIndex(RelocTable, full.Y)
		}
	case form == wasm.ImmElemTable:
		b.appendOpcode(info)
		b.result.Body = binary.AppendU32(b.result.Body, full.X)
		b.appendIndex(RelocTable, full.Y)
	case form == wasm.ImmBlock && full.Block.HasIndex:
		b.appendOpcode(info)
		b.appendIndex(RelocType, full.Block.Index)
	case form == wasm.ImmTryTable && !full.Catches[0].All:
		b.appendTryTable(full)
	default:
		return false
	}
	return true
}

func (b *Backend) appendOpcode(info *wasm.OpInfo) {
	r := &b.result
	if info.Prefix == 0 {
		r.Body = append(r.Body, byte(info.Opcode))
		return
	}
	r.Body = append(r.Body, info.Prefix)
	r.Body = binary.AppendU32(r.Body, info.Opcode)
}

func (b *Backend) appendIndex(kind RelocKind, index uint32) {
	b.appendPadded(Reloc{Kind: kind, Index: index}, index, padded32)
}

// appendTryTable writes a try_table and pads the tag of its first clause. No other clause that
// the back end makes has a tag.
func (b *Backend) appendTryTable(full *wasm.Instr) {
	const beforeTag = 4 // the opcode, the block type, the number of clauses and the first one's kind
	r := &b.result
	tag := full.Catches[0].Tag
	tagStart := len(r.Body) + beforeTag
	whole := binary.AppendInstr(r.Body, full)
	rest := string(whole[tagStart+unsignedSize(uint64(tag)):])
	r.Body = whole[:tagStart]
	b.appendIndex(RelocTag, tag)
	r.Body = append(r.Body, rest...)
}

// appendSymbolic writes an instruction whose constant or offset is a symbol's address.
func (b *Backend) appendSymbolic(in instr, full *wasm.Instr) {
	symbol, addend := in.symbol()
	kind, length := RelocOffset32, padded32
	switch {
	case in.op == wasm.OpI32Const:
		kind = RelocConst32
	case in.op == wasm.OpI64Const:
		kind, length = RelocConst64, padded64
	case b.module.MemoryTypes[in.x].Is64:
		kind, length = RelocOffset64, padded64
	}
	// An address of zero takes one byte, and only a lane can follow it. Both are written again.
	r := &b.result
	full.Value = 0
	r.Body = binary.AppendInstr(r.Body, full)
	hasLane := in.op.Info().Immediates == wasm.ImmMemArgLane
	if hasLane {
		r.Body = r.Body[:len(r.Body)-1]
	}
	r.Body = r.Body[:len(r.Body)-1]
	b.appendPadded(Reloc{Kind: kind, Index: symbol, Addend: addend}, 0, length)
	if hasLane {
		r.Body = append(r.Body, full.Lane)
	}
}

// appendPadded writes n as a LEB128 of the given length, and records the relocation.
func (b *Backend) appendPadded(reloc Reloc, n uint32, length int) {
	r := &b.result
	reloc.Offset = uint32(len(r.Body))
	r.Relocs = append(r.Relocs, reloc)
	for range length - 1 {
		r.Body = append(r.Body, byte(n)|0x80)
		n >>= 7
	}
	r.Body = append(r.Body, byte(n))
}
