package ir

import (
	"fmt"
	"slices"

	core "github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/typing"
)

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
