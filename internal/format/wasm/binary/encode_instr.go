package binary

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// AppendInstr appends the shortest encoding of in.
func AppendInstr(b []byte, in *wasm.Instr) []byte {
	info := in.Op.Info()
	if info.Prefix == 0 {
		b = append(b, byte(info.Opcode))
	} else {
		b = append(b, info.Prefix)
		b = AppendU32(b, info.Opcode)
	}

	switch info.Immediates {
	case wasm.ImmLabel, wasm.ImmFunc, wasm.ImmType, wasm.ImmLocal, wasm.ImmGlobal,
		wasm.ImmTable, wasm.ImmMemory, wasm.ImmTag, wasm.ImmData, wasm.ImmElem:
		return AppendU32(b, in.X)
	case wasm.ImmTypeTable, wasm.ImmElemTable, wasm.ImmDataMemory, wasm.ImmTableTable, wasm.ImmMemoryMemory,
		wasm.ImmTypeType, wasm.ImmTypeField, wasm.ImmTypeData, wasm.ImmTypeElem, wasm.ImmTypeCount:
		b = AppendU32(b, in.X)
		return AppendU32(b, in.Y)
	case wasm.ImmBlock:
		return appendBlockType(b, in.Block)
	case wasm.ImmTryTable:
		b = appendBlockType(b, in.Block)
		return appendVector(b, in.Catches, appendCatch)
	case wasm.ImmBrTable:
		b = appendVector(b, in.Labels, AppendU32)
		return AppendU32(b, in.X)
	case wasm.ImmMemArg:
		return appendMemArg(b, in)
	case wasm.ImmMemArgLane:
		b = appendMemArg(b, in)
		return append(b, in.Lane)
	case wasm.ImmLane:
		return append(b, in.Lane)
	case wasm.ImmFence:
		return append(b, 0)
	case wasm.ImmI32:
		return appendSigned(b, int64(int32(in.Value)))
	case wasm.ImmI64:
		return appendSigned(b, int64(in.Value))
	case wasm.ImmF32:
		return binary.LittleEndian.AppendUint32(b, uint32(in.Value))
	case wasm.ImmF64:
		return binary.LittleEndian.AppendUint64(b, in.Value)
	case wasm.ImmV128, wasm.ImmShuffle:
		b = binary.LittleEndian.AppendUint64(b, in.Value)
		return binary.LittleEndian.AppendUint64(b, in.High)
	case wasm.ImmSelect:
		if in.Type == 0 {
			return append(b, 0)
		}
		b = append(b, 1) // the number of types
		return appendValType(b, in.Type)
	case wasm.ImmHeapType, wasm.ImmCast, wasm.ImmCastNull:
		return appendHeapType(b, in.Type.Heap())
	case wasm.ImmBrOnCast:
		b = append(b, flagIf(in.From.Nullable(), castFromNull)|flagIf(in.Type.Nullable(), castToNull))
		b = AppendU32(b, in.X)
		b = appendHeapType(b, in.From.Heap())
		return appendHeapType(b, in.Type.Heap())
	}
	return b
}

func appendMemArg(b []byte, in *wasm.Instr) []byte {
	b = append(b, in.Align|flagIf(in.X != 0, memArgIndexed))
	if in.X != 0 {
		b = AppendU32(b, in.X)
	}
	return binary.AppendUvarint(b, in.Value)
}

func appendCatch(b []byte, clause wasm.Catch) []byte {
	b = append(b, flagIf(clause.All, catchAll)|flagIf(clause.Ref, catchRef))
	if !clause.All {
		b = AppendU32(b, clause.Tag)
	}
	return AppendU32(b, clause.Label)
}
