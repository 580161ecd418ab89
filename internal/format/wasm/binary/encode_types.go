package binary

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// AppendU32 appends n in unsigned LEB128.
func AppendU32(b []byte, n uint32) []byte { return binary.AppendUvarint(b, uint64(n)) }

// appendSigned appends n in signed LEB128. The last byte holds a number from -64 to 63.
func appendSigned(b []byte, n int64) []byte {
	for n < -64 || n > 63 {
		b = append(b, byte(n)|lebMore)
		n >>= 7
	}
	return append(b, byte(n)&lebDigit)
}

func appendBytes[T string | []byte](b []byte, content T) []byte {
	return append(AppendU32(b, uint32(len(content))), content...)
}

func appendVector[T any](b []byte, items []T, item func([]byte, T) []byte) []byte {
	b = AppendU32(b, uint32(len(items)))
	for _, it := range items {
		b = item(b, it)
	}
	return b
}

// flagIf returns flag if it is set, and otherwise zero.
func flagIf(set bool, flag byte) byte {
	if set {
		return flag
	}
	return 0
}

func appendHeapType(b []byte, h wasm.HeapType) []byte { return appendSigned(b, int64(h)) }

// appendValType appends t. A nullable reference to an abstract type is written in short, as its
// heap type alone.
func appendValType(b []byte, t wasm.ValType) []byte {
	if !t.Nullable() || !t.Heap().IsAbstract() {
		b = append(b, byte(t))
	}
	if t.IsRef() {
		b = appendHeapType(b, t.Heap())
	}
	return b
}

func appendBlockType(b []byte, t wasm.BlockType) []byte {
	switch {
	case t.HasIndex:
		return appendSigned(b, int64(t.Index))
	case t.Result == 0:
		return append(b, codeEmptyBlock)
	}
	return appendValType(b, t.Result)
}

func appendFieldType(b []byte, t wasm.FieldType) []byte {
	b = appendValType(b, t.Type)
	return append(b, flagIf(t.Mutable, 1))
}

func appendGlobalType(b []byte, t wasm.GlobalType) []byte {
	return appendFieldType(b, wasm.FieldType(t))
}

func appendDefType(b []byte, t wasm.DefType) []byte {
	if !t.Final {
		b = appendVector(append(b, codeSub), t.Supers, AppendU32)
	} else if len(t.Supers) > 0 {
		b = appendVector(append(b, codeSubFinal), t.Supers, AppendU32)
	}
	switch t.Kind {
	case wasm.StructKind:
		return appendVector(append(b, codeStruct), t.Fields, appendFieldType)
	case wasm.ArrayKind:
		return appendFieldType(append(b, codeArray), t.Fields[0])
	}
	b = appendVector(append(b, codeFunc), t.Func.Params, appendValType)
	return appendVector(b, t.Func.Results, appendValType)
}

func appendRecGroup(b []byte, types []wasm.DefType) []byte {
	if len(types) == 1 {
		return appendDefType(b, types[0])
	}
	return appendVector(append(b, codeRec), types, appendDefType)
}

func appendLimits(b []byte, l wasm.Limits, flags byte) []byte {
	b = append(b, flags|flagIf(l.HasMax, limitsMax)|flagIf(l.Is64, limits64))
	b = binary.AppendUvarint(b, l.Min)
	if l.HasMax {
		b = binary.AppendUvarint(b, l.Max)
	}
	return b
}

func appendTableType(b []byte, t wasm.TableType) []byte {
	b = appendValType(b, t.Elem)
	return appendLimits(b, t.Limits, 0)
}

func appendMemoryType(b []byte, t wasm.MemoryType) []byte {
	b = appendLimits(b, t.Limits, flagIf(t.Shared, limitsShared)|flagIf(t.HasPageSize, limitsPageSize))
	if t.HasPageSize {
		b = AppendU32(b, t.PageSizeLog2)
	}
	return b
}

func appendTagType(b []byte, typeIndex uint32) []byte {
	b = append(b, 0) // the only attribute: an exception
	return AppendU32(b, typeIndex)
}
