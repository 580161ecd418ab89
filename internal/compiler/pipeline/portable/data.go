package portable

import (
	"encoding/binary"
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// An image is a data symbol as it lies in memory.
type image struct {
	bytes       []byte // may leave out the zeros at the end
	size, align uint64
	addresses   []address // still zero in bytes
}

// An address is a place in an image that points to a symbol.
type address struct {
	offset uint64
	symbol uint32
	addend int64
}

const (
	// maxData bounds the data of a module, so that code reaches all of it on any target.
	maxData = 1 << 30
	// maxZeros bounds the zeros that a file holds for ZerosItems and for alignment. Without it,
	// a few bytes of text could ask for a file of a gigabyte.
	maxZeros = 32 << 20
)

// A dataLayout holds the image of each data symbol that a module defines.
type dataLayout struct {
	module *ssa.Module
	images []image // by symbol
	// spare is how many more zeros the file may hold. Each byte that an item gives adds one.
	spare uint64
}

func layOutData(m *ssa.Module, ptr ssa.Type) (*dataLayout, error) {
	d := &dataLayout{module: m, images: make([]image, len(m.Symbols)), spare: maxZeros}
	var total uint64
	for i, s := range m.Symbols {
		im := &d.images[i]
		im.align = max(uint64(s.Align), 1)
		if s.Kind != ssa.DataSymbol {
			continue
		}
		for _, item := range s.Items {
			size := itemSize(item, ptr)
			if size > maxData || total+im.size+size > maxData {
				return nil, verify.InSymbol(m, s, "the module's data exceeds %d GiB", maxData>>30)
			}
			if item.Kind != ssa.ZerosItem {
				d.spare += size
			}
			if !isZero(item) {
				if err := d.spendZeros(i, im.omitted()); err != nil {
					return nil, err
				}
			}
			im.add(item, ptr)
		}
		total = alignUp(total, im.align) + im.size
	}
	return d, nil
}

// spendZeros must be called before a file gets n zeros for the sake of a symbol.
func (d *dataLayout) spendZeros(symbol int, n uint64) error {
	if n > d.spare {
		return verify.InSymbol(d.module, d.module.Symbols[symbol], "the file would hold more than %d MiB of zeros and padding; "+
			"allocate this at run time or, except in a wasm object, make it writable data of nothing but zeros", maxZeros>>20)
	}
	d.spare -= n
	return nil
}

func isZero(item ssa.Item) bool {
	switch item.Kind {
	case ssa.BytesItem:
		return !slices.ContainsFunc(item.Bytes, func(b byte) bool { return b != 0 })
	case ssa.NumberItem:
		return item.Bits == [2]uint64{}
	}
	return item.Kind == ssa.ZerosItem
}

func itemSize(item ssa.Item, ptr ssa.Type) uint64 {
	switch {
	case item.Kind == ssa.BytesItem:
		return uint64(len(item.Bytes))
	case item.Kind == ssa.ZerosItem:
		return item.Bits[0]
	case item.Kind == ssa.AddressItem, item.Shape == ssa.Ptr:
		return uint64(ptr.Size())
	}
	return uint64(item.Shape.Size())
}

// add appends an item. Numbers and addresses are aligned to their size.
func (im *image) add(item ssa.Item, ptr ssa.Type) {
	size := itemSize(item, ptr)
	if item.Kind == ssa.NumberItem || item.Kind == ssa.AddressItem {
		im.size = alignUp(im.size, size)
		im.align = max(im.align, size)
	}
	content := item.Bytes
	switch item.Kind {
	case ssa.NumberItem:
		content = binary.LittleEndian.AppendUint64(nil, item.Bits[0])
		content = binary.LittleEndian.AppendUint64(content, item.Bits[1])
		content = content[:size]
	case ssa.AddressItem:
		content = make([]byte, size)
		im.addresses = append(im.addresses, address{offset: im.size, symbol: item.Symbol, addend: ptr.Signed(item.Bits[0])})
	}
	if !isZero(item) {
		im.bytes = append(padded(im.bytes, im.size), content...)
	}
	im.size += size
}

// isZero reports whether a file need not hold the image's bytes.
func (im *image) isZero() bool { return len(im.bytes) == 0 }

// omitted returns how many zeros at the end are not among the bytes.
func (im *image) omitted() uint64 { return im.size - uint64(len(im.bytes)) }

// padded returns b with zeros up to a size that is not below its own.
func padded(b []byte, size uint64) []byte { return append(b, make([]byte, size-uint64(len(b)))...) }
