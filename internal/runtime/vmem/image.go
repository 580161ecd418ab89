package vmem

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
)

// copiedImage is the size up to which an image is copied rather than mapped: the
// faults on its pages would cost more.
const copiedImage = 64 << 10

// ErrImageClosed is the error of mapping an Image after Close.
var ErrImageClosed = errors.New("the image is closed")

// An Image is the content with which Mappings start. Where the system allows, they
// share its pages until they write to them. It is safe for concurrent use, and is
// freed by Close or once it and its Mappings are unreachable.
type Image struct {
	size int // the bytes that are accessible at first
	end  int // all is zero from here on
	// filled has the pages that are not zero, in order. Reading one of the others would bring it into memory.
	filled []run

	mu      sync.RWMutex // Close waits for whoever reads the rest
	content []byte       // up to end
	file    *imageFile   // that content is a view of, or nil
	closed  bool
}

// NewImage returns an image of size bytes: a copy of content, then zeros.
func NewImage(content []byte, size uint64) *Image {
	im := &Image{size: int(roundToPage(size)), filled: filledRuns(content)}
	if len(im.filled) > 0 {
		im.end = im.filled[len(im.filled)-1].end
	}
	content = content[:min(len(content), im.end)]
	if im.end > copiedImage {
		im.file, im.content = newImageFile(content, im.filled, im.end)
		if im.file != nil {
			return im
		}
	}
	im.content = make([]byte, im.end)
	copy(im.content, content)
	return im
}

func filledRuns(content []byte) (runs []run) {
	page := int(pageSize)
	for at := 0; at < len(content); at += page {
		if isZero(content[at:min(at+page, len(content))]) {
			continue
		}
		if len(runs) == 0 || runs[len(runs)-1].end != at {
			runs = append(runs, run{start: at})
		}
		runs[len(runs)-1].end = at + page
	}
	return runs
}

var zeroPage = make([]byte, pageSize)

func isZero(page []byte) bool { return bytes.Equal(page, zeroPage[:len(page)]) }

// Map is Reserve for a range that starts with the image, which is committed. Of
// the Mappings that wait for reuse, it prefers the one at the given address.
func (im *Image) Map(request Request, preferred uint64) (*Mapping, error) {
	used := idle.take(im, request, preferred)
	if used != nil && used.viewing == nil {
		return used, nil
	}
	im.mu.RLock()
	defer im.mu.RUnlock()
	if used != nil {
		if !im.closed && used.reset() == nil {
			return used, nil
		}
		used.Release()
	}
	if im.closed {
		return nil, ErrImageClosed
	}
	areas := uint64(baseAreas)
	if im.file != nil && request.Viewable == 0 {
		areas++
	}
	m, err := reserveAreas(request, areas)
	if err != nil {
		return nil, err
	}
	m.image = im
	if err := im.load(m); err != nil {
		m.Release()
		return nil, err
	}
	return m, nil
}

func (im *Image) load(m *Mapping) error {
	mapsFile := im.file != nil && m.viewing == nil
	if mapsFile {
		if err := im.file.mapOver(m.data[:im.end]); err != nil {
			return fmt.Errorf("%w: mapping an image of %d bytes: %w", ErrExhausted, im.end, err)
		}
		m.setCommitted(im.end)
	}
	err := m.Commit(uint64(im.size))
	if err == nil && !mapsFile {
		for _, r := range im.filled {
			populate(m.data[r.start:r.end])
		}
		im.fill(m.data)
	}
	return err
}

// CopyTo writes the image over bytes that are zero, and at least as many.
func (im *Image) CopyTo(data []byte) error {
	im.mu.RLock()
	defer im.mu.RUnlock()
	if im.closed {
		return ErrImageClosed
	}
	im.fill(data)
	return nil
}

func (im *Image) fill(data []byte) {
	for _, r := range im.filled {
		copy(data[r.start:], im.content[r.start:r.end])
	}
}

// page returns what a page holds at first.
func (im *Image) page(offset int) []byte {
	if offset >= im.end {
		return zeroPage
	}
	return im.content[offset:][:pageSize]
}

// Close frees the image. Mappings that are in use keep their content.
func (im *Image) Close() {
	im.mu.Lock()
	if im.file != nil {
		im.file.close()
	}
	im.closed = true
	im.file = nil
	im.content = nil
	im.mu.Unlock()
	idle.evict(func(m *Mapping) bool { return m.image == im })
}
