package heap

import (
	"bytes"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
)

// An Image is a copy of a heap that has no host objects. It never changes.
type Image struct {
	start   uint64
	objects []byte
	shapes  []Shape
}

// HostValues returns the Go values that host objects stand for, dead ones too.
func (h *Heap) HostValues() []any { return h.values }

// Capture copies the heap, which is best collected first.
func (h *Heap) Capture() Image {
	// With no spare capacity, the shapes are copied before one is added.
	return Image{h.start, bytes.Clone(h.Bytes[h.start:h.cursor()]), slices.Clip(slices.Clone(h.shapes))}
}

// Restore gives a heap that has no types yet those of an image, and its objects
// under the same references. Its error is trap.HeapExhausted, or wraps vmem.ErrExhausted.
func (h *Heap) Restore(image *Image) error {
	size := uint64(len(image.objects))
	if size > 0 {
		if err := h.open(); err != nil {
			return err
		}
		top := image.start + size
		if top > layout.HeapHeader+h.limit {
			h.Close()
			return trap.HeapExhausted
		}
		if err := h.current.Commit(top); err != nil {
			h.Close()
			return err
		}
		copy(h.Bytes[image.start:], image.objects)
		h.start, h.current.dirty = image.start, top
		h.setStretch(top, top)
		h.resize(size, 0)
	}
	h.shapes = image.shapes
	return nil
}
