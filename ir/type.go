package ir

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	core "github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/typing"
)

// A Type is the type of a value, or a shape: the way in which an operation looks at
// a vector or at memory.
type Type uint8

// The types of values.
const (
	I32  = Type(core.I32)
	I64  = Type(core.I64)
	F32  = Type(core.F32)
	F64  = Type(core.F64)
	V128 = Type(core.V128)
	// Ptr is an integer as wide as the target's addresses.
	Ptr = Type(core.Ptr)
	// Ref is a reference that a collector traces: in wasm an externref, and in a
	// native object an address that the stack maps list.
	Ref = Type(core.Ref)
	// Exn is an exception. It cannot leave its function but by being thrown.
	Exn = Type(core.Exn)
)

// The types that are only shapes.
const (
	I8    = Type(core.I8)
	I16   = Type(core.I16)
	I8x16 = Type(core.I8x16)
	I16x8 = Type(core.I16x8)
	I32x4 = Type(core.I32x4)
	I64x2 = Type(core.I64x2)
	F32x4 = Type(core.F32x4)
	F64x2 = Type(core.F64x2)
)

// String returns t as the text form spells it.
func (t Type) String() string { return t.core().String() }

// core makes what is no type Void, which every rule refuses.
func (t Type) core() core.Type {
	if t >= Type(core.NumTypes) {
		return core.Void
	}
	return core.Type(t)
}

func coreTypes(types []Type) []core.Type {
	converted := make([]core.Type, len(types))
	for i, t := range types {
		converted[i] = t.core()
	}
	return converted
}

// A Signature lists what a function takes and returns.
type Signature struct {
	Params, Results []Type
	// Variadic says that an imported function takes more arguments, as printf does.
	Variadic bool
}

// A Const is a constant: an operand, the first value of a global, or an [Item].
type Const struct {
	t     core.Type
	bits  [2]uint64
	fault string
}

// Int returns a constant of type I32, I64 or Ptr or, for data, of I8 or I16. The
// value must fit that as a signed or an unsigned number.
func Int(t Type, value int64) Const {
	c := Const{t: t.core(), bits: [2]uint64{uint64(value)}}
	switch t {
	case I64, Ptr:
	case I8, I16, I32:
		if c.bits[0] &= c.t.Mask(); int64(c.bits[0]) != value && c.t.Signed(c.bits[0]) != value {
			c.fault = fmt.Sprintf("%d does not fit %v", value, t)
		}
	default:
		c.fault = fmt.Sprintf("an integer cannot have the type %v", t)
	}
	return c
}

// Float returns a constant of type F32 or F64.
func Float(t Type, value float64) Const {
	switch t {
	case F32:
		return Const{t: core.F32, bits: [2]uint64{uint64(math.Float32bits(float32(value)))}}
	case F64:
		return Const{t: core.F64, bits: [2]uint64{math.Float64bits(value)}}
	}
	return Const{fault: fmt.Sprintf("a float cannot have the type %v", t)}
}

// Vector returns a constant of type V128. Lane 0 comes first, little-endian.
func Vector(bytes [16]byte) Const {
	return Const{t: core.V128, bits: [2]uint64{binary.LittleEndian.Uint64(bytes[:]), binary.LittleEndian.Uint64(bytes[8:])}}
}

// Zero returns the constant of any type that has no bit set: for Ref and Exn, null.
func Zero(t Type) Const { return Const{t: t.core()} }

// An Item is a part of [Data]: a [Const], or what [Bytes], [Zeros] or [Address]
// returns. Numbers and addresses are aligned to their size, like the fields of a
// C struct.
type Item interface {
	item(*Module) (core.Item, string)
}

type plainItem core.Item

// Bytes returns an item with a copy of some bytes.
func Bytes[T string | []byte](content T) Item {
	return plainItem{Kind: core.BytesItem, Bytes: slices.Clone([]byte(content))}
}

// Zeros returns an item of n zero bytes.
func Zeros(n uint64) Item { return plainItem{Kind: core.ZerosItem, Bits: [2]uint64{n}} }

func (p plainItem) item(*Module) (core.Item, string) { return core.Item(p), "" }

type addressItem struct {
	of     Addressable
	offset int64
}

// Address returns an item that points to a function, or to an offset in data.
func Address(of Addressable, offset int64) Item { return addressItem{of, offset} }

func (a addressItem) item(m *Module) (core.Item, string) {
	target := addressed(a.of)
	return core.Item{Kind: core.AddressItem, Symbol: target.index, Bits: [2]uint64{uint64(a.offset)}}, target.faultIn(m)
}

func (c Const) item(*Module) (core.Item, string) {
	if c.fault == "" && c.t != core.V128 && !typing.IsScalarInMemory(c.t) {
		c.fault = fmt.Sprintf("data cannot hold a constant of type %v", c.t)
	}
	return core.Item{Kind: core.NumberItem, Shape: c.t, Bits: c.bits}, c.fault
}
