package heap

import (
	"bytes"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/trap"
)

// An Image is a copy of a heap that has no host objects. It never changes.
type Image struct {
	start   uint64
	objects []byte
	shapes  []Shape
}

// HostValues returns the Go values that host objects stand for, including those of dead objects.
func (h *Heap) HostValues() []any { return h.values }

// Capture copies the heap, which must have no live host objects: their Go values are not
// copied. It includes dead objects, so it is best to collect first.
func (h *Heap) Capture() Image {
	return Image{
		start:   h.start,
		objects: bytes.Clone(h.Bytes[h.start:h.cursor()]),
		// Restored heaps share this slice. With no spare capacity, each copies it before it adds a shape.
		shapes: slices.Clip(slices.Clone(h.shapes)),
	}
}

// Restore gives a heap that has no types yet those of an image, and its objects
// under the same references. Its error is trap.HeapExhausted, or wraps vmem.ErrExhausted.
func (h *Heap) Restore(image *Image) error {
	if len(image.objects) > 0 {
		if err := h.restoreObjects(image); err != nil {
			h.Close()
			return err
		}
	}
	h.shapes = image.shapes
	return nil
}

func (h *Heap) restoreObjects(image *Image) error {
	if err := h.open(); err != nil {
		return err
	}
	size := uint64(len(image.objects))
	top := image.start + size
	if top > h.capacity() {
		return trap.HeapExhausted
	}
	if err := h.current.Commit(top); err != nil {
		return err
	}
	copy(h.Bytes[image.start:], image.objects)
	h.start = image.start
	h.current.dirty = top
	h.setStretch(top, top)
	h.resize(size, 0)
	return nil
}
