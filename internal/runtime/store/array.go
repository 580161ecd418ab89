package store

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
)

// Element returns the heap offset of an element of the array ref, whose elements
// have the given size.
func (s *Store) Element(ref, index, size uint32) (uint32, error) {
	if ref == 0 {
		return 0, trap.NullArray
	}
	if index >= s.Heap.Length(ref) {
		return 0, trap.ArrayOutOfBounds
	}
	return ref + layout.ArrayElems + index*size, nil
}

func (o operation) arrayType() *Type { return o.in.Type(o.first) }

func (o operation) elemSize() uint64 { return uint64(o.arrayType().Fields[0].Size) }

// elements returns the heap offset and the bytes of a range of an array's elements.
func (o operation) elements(ref, start, length uint64) (offset uint64, b []byte, err error) {
	heap := &o.in.Store.Heap
	size := o.elemSize()
	if ref == 0 {
		return 0, nil, trap.NullArray
	}
	if start+length > uint64(heap.Length(uint32(ref))) {
		return 0, nil, trap.ArrayOutOfBounds
	}
	offset = ref + layout.ArrayElems + start*size
	return offset, heap.Bytes[offset:][:length*size], nil
}

// splitValue returns the slots of an element and the operand that follows them.
func (o operation) splitValue(slots []uint64) (value []uint64, next uint64) {
	n := (o.elemSize() + 7) / 8
	return slots[:n], slots[n]
}

func (o operation) arrayNew(slots []uint64) error {
	value, length := o.splitValue(slots)
	ref, err := o.in.Store.newArray(o.arrayType(), uint32(length), value, o.arrayType().traced)
	if err != nil {
		return err
	}
	if value[0] != 0 || value[len(value)-1] != 0 {
		err = o.fillElements(uint64(ref), 0, length, value)
	}
	slots[0] = uint64(ref)
	return err
}

func (o operation) arrayNewDefault(slots []uint64) error {
	ref, err := o.in.Store.NewArray(o.arrayType(), uint32(slots[0]))
	slots[0] = uint64(ref)
	return err
}

func (o operation) arrayNewData(slots []uint64) error {
	if _, err := o.dataRange(slots[0], slots[1]); err != nil {
		return err
	}
	return o.newFromSegment(slots, operation.arrayInitData)
}

func (o operation) arrayNewElem(slots []uint64) error {
	if _, err := o.elemRange(slots[0], slots[1]); err != nil {
		return err
	}
	return o.newFromSegment(slots, operation.arrayInitElem)
}

func (o operation) newFromSegment(slots []uint64, initialize func(operation, []uint64) error) error {
	start, length := slots[0], slots[1]
	ref, err := o.in.Store.NewArray(o.arrayType(), uint32(length))
	if err != nil {
		return err
	}
	slots[0] = uint64(ref)
	return initialize(o, []uint64{uint64(ref), 0, start, length})
}

func (o operation) arrayFill(slots []uint64) error {
	value, length := o.splitValue(slots[2:])
	return o.fillElements(slots[0], slots[1], length, value)
}

func (o operation) fillElements(ref, start, length uint64, value []uint64) error {
	offset, target, err := o.elements(ref, start, length)
	if err != nil || length == 0 {
		return err
	}
	size := o.elemSize()
	o.in.Store.Heap.StoreSlots(uint32(offset), uint32(size), value)
	first := target[:min(len(target), chunk)]
	repeat(first, int(size))
	for done := len(first); done < len(target) && err == nil; err = o.poll() {
		done += copy(target[done:], first)
	}
	return err
}

func (o operation) arrayCopy(slots []uint64) error {
	if slots[2] == 0 {
		return trap.NullArray
	}
	to, target, err := o.elements(slots[0], slots[1], slots[4])
	if err != nil {
		return err
	}
	from, source, err := o.elements(slots[2], slots[3], slots[4])
	if err != nil {
		return err
	}
	return copyChunks(o, target, source, to > from)
}

func (o operation) arrayInitData(slots []uint64) error {
	_, target, err := o.elements(slots[0], slots[1], slots[3])
	if err != nil {
		return err
	}
	source, err := o.dataRange(slots[2], slots[3])
	if err != nil {
		return err
	}
	return copyChunks(o, target, source, false)
}

func (o operation) arrayInitElem(slots []uint64) error {
	_, target, err := o.elements(slots[0], slots[1], slots[3])
	if err != nil {
		return err
	}
	source, err := o.elemRange(slots[2], slots[3])
	for i, ref := range source {
		binary.LittleEndian.PutUint32(target[4*i:], ref)
	}
	return err
}

// dataRange returns the bytes of length elements in the operation's data segment.
func (o operation) dataRange(start, length uint64) ([]byte, error) {
	if source, ok := span(o.in.data(uint32(o.second)), start, length*o.elemSize()); ok {
		return source, nil
	}
	return nil, trap.MemoryOutOfBounds
}

func (o operation) elemRange(start, length uint64) ([]uint32, error) {
	if source, ok := span(o.in.elems[o.second], start, length); ok {
		return source, nil
	}
	return nil, trap.TableOutOfBounds
}
