package api

import "math"

// ValueType is the type of a parameter, result or global, as the binary format writes it.
//
// A value of any type travels as a uint64. The Encode and Decode functions convert it.
type ValueType = byte

const (
	// ValueTypeI32 is a 32-bit integer, signed or not.
	ValueTypeI32 ValueType = 0x7f
	// ValueTypeI64 is a 64-bit integer, signed or not.
	ValueTypeI64 ValueType = 0x7e
	// ValueTypeF32 is a float32.
	ValueTypeF32 ValueType = 0x7d
	// ValueTypeF64 is a float64.
	ValueTypeF64 ValueType = 0x7c
	// ValueTypeExternref is a uintptr that the guest can hold but not inspect. Zero is null.
	// It keeps nothing alive.
	ValueTypeExternref ValueType = 0x6f
)

var valueTypeNames = map[ValueType]string{
	ValueTypeI32:       "i32",
	ValueTypeI64:       "i64",
	ValueTypeF32:       "f32",
	ValueTypeF64:       "f64",
	ValueTypeExternref: "externref",
}

// ValueTypeName returns the text format's name for t, or "unknown" if t is none of this
// package's constants.
func ValueTypeName(t ValueType) string {
	name, ok := valueTypeNames[t]
	if !ok {
		return "unknown"
	}
	return name
}

// EncodeI32 returns the i32 with the bits of input.
func EncodeI32(input int32) uint64 { return EncodeU32(uint32(input)) }

// DecodeI32 reads an i32 as signed.
func DecodeI32(input uint64) int32 { return int32(input) }

// EncodeU32 returns the i32 with the bits of input.
func EncodeU32(input uint32) uint64 { return uint64(input) }

// DecodeU32 reads an i32 as unsigned.
func DecodeU32(input uint64) uint32 { return uint32(input) }

// EncodeI64 returns the i64 with the bits of input.
func EncodeI64(input int64) uint64 { return uint64(input) }

// EncodeF32 returns the f32 with the bits of input.
func EncodeF32(input float32) uint64 { return EncodeU32(math.Float32bits(input)) }

// DecodeF32 reads an f32.
func DecodeF32(input uint64) float32 { return math.Float32frombits(DecodeU32(input)) }

// EncodeF64 returns the f64 with the bits of input.
func EncodeF64(input float64) uint64 { return math.Float64bits(input) }

// DecodeF64 reads an f64.
func DecodeF64(input uint64) float64 { return math.Float64frombits(input) }

// EncodeExternref returns the externref that stands for input.
func EncodeExternref(input uintptr) uint64 { return uint64(input) }

// DecodeExternref reads an externref.
func DecodeExternref(input uint64) uintptr { return uintptr(input) }
