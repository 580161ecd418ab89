package heap

import (
	"encoding/binary"
	"runtime"
	"time"

	"github.com/tamarack/tamarack/internal/contract/layout"
)

// A collection first copies the objects that the roots refer to. It then scans the copies in
// order, and copies what their fields refer to, until the scan catches up with the last copy. The
// new space is thus its own work queue, and nothing recurses. An object that has been copied is
// overwritten with a forwarding address, so each is copied once.
//
// Handles are traced after the roots, in a second round. What that round copies is held: only
// handles keep it alive, and Go may have dropped those without our knowing yet.

// forwarded is set in the first 32 bits of an object that has moved. The other bits are then its
// new reference. A type's ID is even, so it never has this bit.
const forwarded = 1

// An object's head is its first eight bytes. The lower half is its type. The upper half is an
// array's length, a host object's index in Heap.values, or part of a struct's fields.
const headSize = 8

// Collect frees what is unreachable, and moves the rest.
func (h *Heap) Collect() {
	if h.current.Mapping != nil {
		h.collect(0)
	}
}

// collect collects, and reports whether there is then room for need more bytes.
func (h *Heap) collect(need uint64) bool {
	defer h.last.record(time.Now())
	fits, held := h.copyLive(need)
	// Only Go's collector can tell which handles are dead, and they are too small to prompt it.
	// So it is run here if the held bytes stand in the way, or have grown a lot.
	outOfRoom := held > 0 && !fits
	if outOfRoom || held > 2*h.lastHeld+minHeld {
		runtime.GC()
		fits, held = h.copyLive(need)
		h.lastHeld = held
	}
	h.lastHeld = min(h.lastHeld, held)
	return fits
}

// copyLive is one collection. It reports whether there is then room for need more bytes, and
// how many bytes only handles keep alive.
func (h *Heap) copyLive(need uint64) (fits bool, held uint64) {
	oldStart, oldTop := h.start, h.cursor()
	start := uint64(layout.HeapHeader)
	if h.stress {
		start = h.stressStart(need)
	}
	topIfAllSurvive := start + oldTop - oldStart
	if err := h.prepareSpare(max(oldTop, topIfAllSurvive)); err != nil {
		return false, 0
	}
	if h.stress {
		// A stale reference would be resolved against the new base, so it must find poison there too.
		h.spare.poison(oldStart, oldTop)
	}

	c := copier{from: h.Bytes, to: h.spare.Bytes(), top: uint32(start), shapes: h.shapes, oldValues: h.values}
	var roots uint64
	visit := func(ref uint32) uint32 {
		roots++
		return c.forward(ref)
	}
	h.owner.VisitRoots(visit)
	c.scan(uint32(start))
	firstHeld := c.top
	h.visitHandles(visit)
	c.scan(firstHeld)

	if h.stress {
		h.current.poison(oldStart, oldTop)
	}
	top := uint64(c.top)
	h.values = c.values
	h.adoptSurvivors(start, top)
	h.collections++
	h.owner.HeapMoved()

	// Each root counts as the smallest object, so that a deep stack also makes collections rarer.
	work := top - start + roots*layout.ObjectAlign
	fits = h.resize(work, need)
	return fits, top - uint64(firstHeld)
}

// prepareSpare makes the first size bytes of the spare space usable.
func (h *Heap) prepareSpare(size uint64) error {
	if h.spare.Mapping == nil {
		if err := h.spare.open(h.capacity(), h.capacity()); err != nil {
			return err
		}
	}
	return h.spare.Commit(size)
}

// adoptSurvivors makes the objects between start and top in the spare space those of the heap.
func (h *Heap) adoptSurvivors(start, top uint64) {
	h.spare.dirty = max(h.spare.dirty, top)
	if h.large() {
		copy(h.Bytes[start:top], h.spare.Bytes()[start:top])
	} else {
		h.current, h.spare = h.spare, h.current
	}
	h.Bytes = h.current.Bytes()
	h.start = start
	h.setStretch(top, top)
}

// A copier is the state of one collection.
type copier struct {
	from, to []byte
	// top is the end of the copies in to. Those that scan has not reached yet still have
	// fields that refer to from.
	top    uint32
	shapes []Shape
	// The Go values of the host objects that survive are moved from oldValues to values.
	oldValues, values []any
}

// forward returns the new reference for ref. It copies the object if that has not been done yet.
func (c *copier) forward(ref uint32) uint32 {
	if !IsObject(ref) {
		return ref
	}
	object := c.from[ref:]
	head := binary.LittleEndian.Uint64(object)
	if head&forwarded != 0 {
		return uint32(head) &^ forwarded
	}
	shape := &c.shapes[TypeIndex(uint32(head))]
	if shape.Host {
		c.values = append(c.values, c.oldValues[head>>32])
		newIndex := uint64(len(c.values) - 1)
		head = newIndex<<32 | uint64(uint32(head))
	}
	size := shape.sizeOf(head)
	moved := c.top
	c.top += size
	target := c.to[moved:c.top]
	binary.LittleEndian.PutUint64(target, head)
	if size == headSize+8 { // This size is common, and one move is faster than a call of copy.
		binary.LittleEndian.PutUint64(target[headSize:], binary.LittleEndian.Uint64(object[headSize:]))
	} else if size > headSize+8 {
		copy(target[headSize:], object[headSize:size])
	}
	binary.LittleEndian.PutUint32(object, moved|forwarded)
	return moved
}

// scan forwards the fields of all copies from the given one on, including those that it adds.
func (c *copier) scan(object uint32) {
	const refSize = 4
	for object < c.top {
		head := binary.LittleEndian.Uint64(c.to[object:])
		shape := &c.shapes[TypeIndex(uint32(head))]
		for _, offset := range shape.Refs {
			c.update(c.to[object+offset:])
		}
		if shape.TracedElem {
			length := uint32(head >> 32)
			for i := range length {
				c.update(c.to[object+layout.ArrayElems+refSize*i:])
			}
		}
		object += shape.sizeOf(head)
	}
}

// update forwards the reference at the start of field.
func (c *copier) update(field []byte) {
	if ref := binary.LittleEndian.Uint32(field); ref != 0 {
		binary.LittleEndian.PutUint32(field, c.forward(ref))
	}
}

// sizeOf returns the size of the object with the given head.
func (s *Shape) sizeOf(head uint64) uint32 {
	if s.ElemSize == 0 {
		return s.Size
	}
	return uint32(ArraySize(s.ElemSize, uint32(head>>32)))
}
