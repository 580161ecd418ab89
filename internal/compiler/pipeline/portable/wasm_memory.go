package portable

import (
	"bytes"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// The memory of a linked module holds, from address 0 up: nothing, the shadow stack
// if anything needs it, the data that is not zero, the data that is, and from
// heapBaseName on whatever the program likes.
const (
	heapBaseName = "__heap_base"
	stackAlign   = 16

	// MaxStackSize leaves a 32-bit memory room for any data.
	MaxStackSize = 1 << 31
)

// fillMemory declares the memory, with the data from the address start on.
func (u *wasmUnit) fillMemory(start uint64) error {
	placed, end := u.placeData(start)
	heapBase := alignUp(end, stackAlign)
	if err := u.resolveImportedData(heapBase); err != nil {
		return err
	}
	memory := u.memoryUpTo(heapBase)
	if u.ops[ssa.AtomicWait] { // it traps on a memory that is not shared
		memory.Shared = true
		memory.HasMax = true
		memory.Max = 1 << 32 / pageSize
	}
	u.out.Memories = []wasm.MemoryType{memory}
	return u.addSegments(placed)
}

func (u *wasmUnit) isUsedData(symbol int) bool {
	return u.used[symbol] && u.Module.Symbols[symbol].Kind == ssa.DataSymbol
}

// placeData gives the data its addresses. It returns the symbols in order, and where they end.
func (u *wasmUnit) placeData(start uint64) (placed []int, end uint64) {
	end = start
	for _, zero := range [...]bool{false, true} {
		for i, s := range u.Module.Symbols {
			im := &u.data.images[i]
			isDefined := u.isUsedData(i) && s.Linkage != ssa.Imported
			if isDefined && im.isZero() == zero {
				u.Address[i] = alignUp(end, im.align)
				end = u.Address[i] + im.size
				placed = append(placed, i)
			}
		}
	}
	return placed, end
}

func (u *wasmUnit) resolveImportedData(heapBase uint64) error {
	for i, s := range u.Module.Symbols {
		if !u.isUsedData(i) || s.Linkage != ssa.Imported {
			continue
		}
		if s.Name != heapBaseName {
			return verify.InSymbol(u.Module, s, "a linked module can import no data but %s; build an object, and link it with the definition", heapBaseName)
		}
		u.Address[i] = heapBase
	}
	return nil
}

// addSegments writes the data of some symbols, which are in order of address.
func (u *wasmUnit) addSegments(symbols []int) error {
	var start uint64 // of the last segment
	for _, i := range symbols {
		im := &u.data.images[i]
		u.fillInAddresses(im)
		content := bytes.TrimRight(im.bytes, "\x00")
		if len(content) == 0 {
			continue
		}
		offset := u.Address[i] - start
		if u.needsNewSegment(offset) {
			start = u.Address[i]
			u.out.Datas = append(u.out.Datas, wasm.Data{Offset: u.pointer(start), Bytes: content})
			continue
		}
		last := &u.out.Datas[len(u.out.Datas)-1]
		if err := u.data.spendZeros(i, offset-uint64(len(last.Bytes))); err != nil {
			return err
		}
		last.Bytes = append(padded(last.Bytes, offset), content...)
	}
	return nil
}

// needsNewSegment decides for data at an offset from the start of the last segment. A new segment
// is worth its header if it leaves out a longer gap, as long as engines accept another.
func (u *wasmUnit) needsNewSegment(offset uint64) bool {
	const headerSize, mostSegments = 16, 10_000
	last := len(u.out.Datas) - 1
	if last < 0 {
		return true
	}
	return offset > uint64(len(u.out.Datas[last].Bytes))+headerSize && last < mostSegments
}

func (u *wasmUnit) fillInAddresses(im *image) {
	for _, a := range im.addresses {
		value := u.Address[a.symbol] + uint64(a.addend)
		for n := range u.Ptr.Size() {
			im.bytes[a.offset+uint64(n)] = byte(value >> (8 * n))
		}
	}
}
