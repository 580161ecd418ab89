package build

import (
	"encoding/binary"
	"slices"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/verify"
)

// An image is a data symbol as it lies in memory.
type image struct {
	bytes       []byte // of which the zeros at the end may be left out
	size, align uint64
	addresses   []address // still zero in bytes
}

// An address is a place in an image that points to a symbol.
type address struct {
	offset uint64
	symbol uint32
	addend int64
}

// maxData bounds the data of a module, so that code reaches all of it on any target.
const maxData = 1 << 30

// layOutData returns the image of each data symbol that m defines, by symbol.
func layOutData(m *ir.Module, ptr ir.Type) ([]image, error) {
	images, total := make([]image, len(m.Symbols)), uint64(0)
	for i, s := range m.Symbols {
		im := &images[i]
		if im.align = max(uint64(s.Align), 1); s.Kind != ir.DataSymbol {
			continue
		}
		for _, item := range s.Items {
			if size := itemSize(item, ptr); size > maxData || total+im.size+size > maxData {
				return nil, verify.InSymbol(m, s, "the module's data exceeds %d GiB", maxData>>30)
			}
			im.add(item, ptr)
		}
		total = alignUp(total, im.align) + im.size
	}
	return images, nil
}

func itemSize(item ir.Item, ptr ir.Type) uint64 {
	switch {
	case item.Kind == ir.BytesItem:
		return uint64(len(item.Bytes))
	case item.Kind == ir.ZerosItem:
		return item.Bits[0]
	case item.Kind == ir.AddressItem, item.Shape == ir.Ptr:
		return uint64(ptr.Size())
	}
	return uint64(item.Shape.Size())
}

func (im *image) add(item ir.Item, ptr ir.Type) {
	size, content := itemSize(item, ptr), item.Bytes
	if item.Kind == ir.NumberItem || item.Kind == ir.AddressItem {
		im.size, im.align = alignUp(im.size, size), max(im.align, size)
	}
	switch item.Kind {
	case ir.NumberItem:
		content = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, item.Bits[0]), item.Bits[1])[:size]
	case ir.AddressItem:
		content = make([]byte, size)
		im.addresses = append(im.addresses, address{im.size, item.Symbol, ptr.Signed(item.Bits[0])})
	}
	if item.Kind == ir.AddressItem || slices.ContainsFunc(content, func(b byte) bool { return b != 0 }) {
		im.bytes = append(padded(im.bytes, im.size), content...)
	}
	im.size += size
}

// isZero reports whether a file need not hold the image's bytes.
func (im *image) isZero() bool { return len(im.bytes) == 0 }

// padded returns b with zeros up to a size that is not below its own.
func padded(b []byte, size uint64) []byte { return append(b, make([]byte, size-uint64(len(b)))...) }
