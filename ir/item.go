package ir

import (
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// An Item is a part of [Data]: a [Const], or what [Bytes], [Zeros] or [Address]
// returns. Numbers and addresses are aligned to their size, like the fields of a
// C struct.
type Item interface {
	// item returns the internal form for use in a module, and why it is invalid there, if it is.
	item(*Module) (converted ssa.Item, fault string)
}

type plainItem ssa.Item

// Bytes returns an item with a copy of some bytes.
func Bytes[T string | []byte](content T) Item {
	return plainItem{Kind: ssa.BytesItem, Bytes: slices.Clone([]byte(content))}
}

// Zeros returns an item of n zero bytes.
func Zeros(n uint64) Item { return plainItem{Kind: ssa.ZerosItem, Bits: [2]uint64{n}} }

func (p plainItem) item(*Module) (ssa.Item, string) { return ssa.Item(p), "" }

type addressItem struct {
	of     Addressable
	offset int64
}

// Address returns an item that points to a function, or to an offset in data.
func Address(of Addressable, offset int64) Item { return addressItem{of, offset} }

func (a addressItem) item(m *Module) (ssa.Item, string) {
	target := addressed(a.of)
	return ssa.Item{Kind: ssa.AddressItem, Symbol: target.index, Bits: [2]uint64{uint64(a.offset)}}, target.faultIn(m)
}

func (c Const) item(*Module) (ssa.Item, string) {
	if c.fault == "" && c.t != ssa.V128 && !typing.IsScalarInMemory(c.t) {
		c.fault = fmt.Sprintf("data cannot hold a constant of type %v", c.t)
	}
	return ssa.Item{Kind: ssa.NumberItem, Shape: c.t, Bits: c.bits}, c.fault
}
