package wat

import (
	"fmt"
	"strconv"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// immediates writes the immediates of an instruction that opens no block.
func (p *printer) immediates(in *wasm.Instr) {
	switch info := in.Op.Info(); info.Immediates {
	case wasm.ImmNone, wasm.ImmFence:
	case wasm.ImmTypeTable:
		p.optionalIndex(tableSpace, in.Y)
		p.reference(typeSpace, in.X)
	case wasm.ImmTypeField:
		p.index(typeSpace, in.X)
		p.indexIn(p.fieldIDs[in.X], in.Y)
	case wasm.ImmTypeCount:
		p.index(typeSpace, in.X)
		p.number(" ", uint64(in.Y))
	case wasm.ImmBrTable:
		for i, label := range in.Labels {
			p.wrap(i)
			p.label(label)
		}
		p.label(in.X)
	case wasm.ImmMemArg:
		p.memArg(in, info)
	case wasm.ImmMemArgLane:
		p.memArg(in, info)
		p.number(" ", uint64(in.Lane))
	case wasm.ImmLane:
		p.number(" ", uint64(in.Lane))
	case wasm.ImmShuffle:
		for i := range 16 {
			p.number(" ", lex.LaneOf(in.Value, in.High, 8, i))
		}
	case wasm.ImmI32:
		p.out = strconv.AppendInt(append(p.out, ' '), int64(int32(in.Value)), 10)
	case wasm.ImmI64:
		p.out = strconv.AppendInt(append(p.out, ' '), int64(in.Value), 10)
	case wasm.ImmF32:
		p.out = lex.AppendFloat(append(p.out, ' '), in.Value, 32)
	case wasm.ImmF64:
		p.out = lex.AppendFloat(append(p.out, ' '), in.Value, 64)
	case wasm.ImmV128:
		p.word("i32x4")
		for i := range 4 {
			p.out = fmt.Appendf(p.out, " %#08x", lex.LaneOf(in.Value, in.High, 32, i))
		}
	case wasm.ImmSelect:
		p.open("result")
		if in.Type != 0 {
			p.valType(in.Type)
		}
		p.close()
	case wasm.ImmHeapType:
		p.heapType(in.Type.Heap())
	case wasm.ImmCast, wasm.ImmCastNull:
		p.valType(in.Type)
	case wasm.ImmBrOnCast:
		p.label(in.X)
		p.valType(in.From)
		p.valType(in.Type)
	default:
		p.indices(in, indexSpaces[info.Immediates])
	}
}

// indices writes immediates that are only indices, of the given spaces.
func (p *printer) indices(in *wasm.Instr, spaces []space) {
	first := spaces[0]
	bothZero := in.X == 0 && in.Y == 0
	switch {
	case len(spaces) == 1 && first.hasDefault():
		p.optionalIndex(first, in.X)
	case len(spaces) == 1:
		p.index(first, in.X)
	case first.hasDefault() && bothZero:
		// A copy within table 0 or memory 0 leaves out both.
	case isSegmentInit(spaces):
		p.optionalIndex(spaces[1], in.Y)
		p.index(first, in.X)
	default:
		p.index(first, in.X)
		p.index(spaces[1], in.Y)
	}
}

func (p *printer) optionalIndex(s space, index uint32) {
	if index != 0 {
		p.index(s, index)
	}
}

func (p *printer) memArg(in *wasm.Instr, info *wasm.OpInfo) {
	p.optionalIndex(memorySpace, in.X)
	if in.Value != 0 {
		p.number(" offset=", in.Value)
	}
	if align := uint64(1) << in.Align; align != uint64(info.Width) {
		p.number(" align=", align)
	}
}
