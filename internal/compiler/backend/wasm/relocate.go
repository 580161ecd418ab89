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

// appendRelocatable appends an instruction with padded numbers, if it has any
// that a linker may change.
func (b *Backend) appendRelocatable(in instr, full *wasm.Instr) bool {
	r, info := &b.result, in.op.Info()
	opcode := func() {
		if info.Prefix != 0 {
			r.Body = binary.AppendU32(append(r.Body, info.Prefix), info.Opcode)
		} else {
			r.Body = append(r.Body, byte(info.Opcode))
		}
	}
	kind, hasIndex := indexKinds[info.Immediates]
	switch form := info.Immediates; {
	case in.lane&symbolic != 0:
		b.appendSymbolic(in, full)
	case hasIndex:
		opcode()
		if b.appendIndex(kind, full.X); form == wasm.ImmTableTable || form == wasm.ImmTypeTable {
			b.appendIndex(RelocTable, full.Y)
		}
	case form == wasm.ImmElemTable:
		opcode()
		r.Body = binary.AppendU32(r.Body, full.X)
		b.appendIndex(RelocTable, full.Y)
	case form == wasm.ImmBlock && full.Block.HasIndex:
		opcode()
		b.appendIndex(RelocType, full.Block.Index)
	case form == wasm.ImmTryTable && !full.Catches[0].All:
		// Only the first clause has a tag: it follows the type, the count and its own kind.
		start := len(r.Body)
		whole := binary.AppendInstr(r.Body, full)
		rest := string(whole[start+4+unsignedSize(uint64(full.Catches[0].Tag)):])
		r.Body = whole[:start+4]
		b.appendIndex(RelocTag, full.Catches[0].Tag)
		r.Body = append(r.Body, rest...)
	default:
		return false
	}
	return true
}

func (b *Backend) appendIndex(kind RelocKind, index uint32) {
	b.appendPadded(Reloc{Kind: kind, Index: index}, index, padded32)
}

// appendSymbolic writes the instruction with zero for its address, and pads that.
func (b *Backend) appendSymbolic(in instr, full *wasm.Instr) {
	r := &b.result
	reloc, length := Reloc{Kind: RelocOffset32, Index: uint32(in.y >> 32), Addend: int64(int32(in.y))}, padded32
	switch {
	case in.op == wasm.OpI32Const:
		reloc.Kind = RelocConst32
	case in.op == wasm.OpI64Const:
		reloc.Kind, length = RelocConst64, padded64
	case b.module.MemoryTypes[in.x].Is64:
		reloc.Kind, length = RelocOffset64, padded64
	}
	full.Value = 0
	r.Body = binary.AppendInstr(r.Body, full)
	if in.op.Info().Immediates != wasm.ImmMemArgLane {
		r.Body = r.Body[:len(r.Body)-1]
		b.appendPadded(reloc, 0, length)
		return
	}
	r.Body = r.Body[:len(r.Body)-2]
	b.appendPadded(reloc, 0, length)
	r.Body = append(r.Body, full.Lane)
}

func (b *Backend) appendPadded(reloc Reloc, n uint32, length int) {
	r := &b.result
	reloc.Offset = uint32(len(r.Body))
	r.Relocs = append(r.Relocs, reloc)
	for range length - 1 {
		r.Body, n = append(r.Body, byte(n)|0x80), n>>7
	}
	r.Body = append(r.Body, byte(n))
}
