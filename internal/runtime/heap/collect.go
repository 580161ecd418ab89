package heap

import (
	"encoding/binary"
	"runtime"
	"time"

	"github.com/tamarack/tamarack/internal/contract/layout"
)

// forwarded marks the first word of an object that has moved. The rest of the
// word is then its new reference rather than its type.
const forwarded = 1

// Collect frees what is unreachable, and moves the rest.
func (h *Heap) Collect() {
	if h.current.Mapping != nil {
		h.collect(0)
	}
}

// collect reports whether it has made room for need more bytes.
func (h *Heap) collect(need uint64) bool {
	defer h.last.record(time.Now())
	fits, held := h.copyLive(need)
	if held > 0 && (!fits || held > 2*h.lastHeld+minHeld) {
		// Handles are too small to prompt Go's collector, which alone can tell
		// which of them are dead.
		runtime.GC()
		fits, held = h.copyLive(need)
		h.lastHeld = held
	}
	h.lastHeld = min(h.lastHeld, held)
	return fits
}

// copyLive is one collection. It also returns the bytes that only handles hold.
func (h *Heap) copyLive(need uint64) (fits bool, held uint64) {
	oldStart, oldTop := h.start, h.cursor()
	start := uint64(layout.HeapHeader)
	if h.stress {
		start = h.stressStart(need)
	}
	if size := layout.HeapHeader + h.limit; h.spare.Mapping == nil && h.spare.open(size, size) != nil {
		return false, 0
	}
	if h.spare.Commit(max(oldTop, start+oldTop-oldStart)) != nil {
		return false, 0
	}
	if h.stress {
		// A stale reference would be resolved against the new base.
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
	reachable := c.top
	h.visitHandles(visit)
	c.scan(reachable)

	if h.stress {
		h.current.poison(oldStart, oldTop)
	}
	top := uint64(c.top)
	h.spare.dirty = max(h.spare.dirty, top)
	if h.large() {
		copy(c.from[start:top], c.to[start:top])
	} else {
		h.current, h.spare = h.spare, h.current
	}
	h.Bytes, h.start, h.values = h.current.Bytes(), start, c.values
	h.setStretch(top, top)
	h.collections++
	h.owner.HeapMoved()
	return h.resize(top-start+roots*layout.ObjectAlign, need), top - uint64(reachable)
}

// A copier moves objects in Cheney's order: those in to, from the one being
// scanned up to top, are the queue of objects whose fields still point into from.
type copier struct {
	from, to          []byte
	top               uint32
	shapes            []Shape
	oldValues, values []any
}

// forward returns the new reference for ref, moving its object if need be.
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
		head = uint64(len(c.values)-1)<<32 | uint64(uint32(head))
	}
	size, moved := shape.sizeOf(head), c.top
	c.top += size
	target := c.to[moved:c.top]
	binary.LittleEndian.PutUint64(target, head)
	if size == 16 {
		binary.LittleEndian.PutUint64(target[8:], binary.LittleEndian.Uint64(object[8:]))
	} else if size > 16 {
		copy(target[8:], object[8:size])
	}
	binary.LittleEndian.PutUint32(object, moved|forwarded)
	return moved
}

// scan forwards the fields of all objects from the given one on.
func (c *copier) scan(object uint32) {
	for object < c.top {
		head := binary.LittleEndian.Uint64(c.to[object:])
		shape := &c.shapes[TypeIndex(uint32(head))]
		for _, offset := range shape.Refs {
			c.update(c.to[object+offset:])
		}
		if shape.TracedElem {
			for i := range uint32(head >> 32) {
				c.update(c.to[object+layout.ArrayElems+4*i:])
			}
		}
		object += shape.sizeOf(head)
	}
}

func (c *copier) update(field []byte) {
	if ref := binary.LittleEndian.Uint32(field); ref != 0 {
		binary.LittleEndian.PutUint32(field, c.forward(ref))
	}
}

// sizeOf returns the size of the object whose first eight bytes are head.
func (s *Shape) sizeOf(head uint64) uint32 {
	if s.ElemSize == 0 {
		return s.Size
	}
	return uint32(ArraySize(s.ElemSize, uint32(head>>32)))
}
