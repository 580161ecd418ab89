// Package vmem manages the runtime's virtual memory: ranges of address space that never
// move, the budget that they count against, and the images and pools that make them cheap.
package vmem

import (
	"fmt"
	"os"
	"runtime"

	"github.com/tamarack/tamarack/internal/base/pressure"
)

// A Mapping is a range of address space whose accessible prefix can grow. It is
// given back by Release, or some time after it becomes unreachable: whoever uses
// its bytes must keep the Mapping itself alive. It is not safe for concurrent use.
type Mapping struct {
	data      []byte
	committed int
	claim     *claim
	cleanup   runtime.Cleanup
	huge      bool
	viewing   *viewing // nil unless the request was Viewable
	spare     []byte   // its only view, if nobody else has that
	reuse
}

// A claim is what a Mapping must give back.
type claim struct {
	data  []byte
	areas uint64
	bytes int // that count in mappedBytes
}

// These make Go collect, and so find the Mappings that were forgotten. Bytes count once
// they are accessible, since nothing tells when they are touched.
var (
	mappedBytes = pressure.NewGauge(256 << 20)
	mappings    = pressure.NewGauge(1024)
)

// count sets how many bytes of memory the claim stands for.
func (c *claim) count(bytes int) {
	more := int64(bytes - c.bytes)
	c.bytes = bytes
	if more > 0 {
		mappedBytes.Add(more)
	} else {
		mappedBytes.Sub(-more)
	}
}

var pageSize = uint64(os.Getpagesize())

func roundToPage(size uint64) uint64 { return (size + pageSize - 1) &^ (pageSize - 1) }

// A Request says how much address space a Mapping should have.
type Request struct {
	// It gets Most bytes where the process is Roomy, and elsewhere at least Least.
	Least, Most uint64
	// Urgent says that a guest which is already running needs it. The last part of the
	// budget is kept for such requests, so that new guests are refused first.
	Urgent bool
	// Viewable is how many bytes at the start View may be asked for. It needs CanView.
	Viewable uint64
}

// Exactly returns the request for a given size.
func Exactly(size uint64) Request { return Request{Least: size, Most: size} }

// Reserve sets aside address space, none of it accessible yet. Its error wraps ErrExhausted.
func Reserve(request Request) (*Mapping, error) { return reserveAreas(request, baseAreas) }

func reserveAreas(request Request, areas uint64) (*Mapping, error) {
	if request.Viewable != 0 {
		areas++
	}
	size, err := process().take(request, areas)
	if err != nil {
		return nil, err
	}
	data, err := reserve(int(size))
	if err != nil {
		// The system may have limits that the budget does not know of.
		relieve(func() bool {
			data, err = reserve(int(size))
			return err == nil
		})
	}
	if err != nil {
		process().give(size, areas)
		return nil, fmt.Errorf("%w: reserving %d bytes: %w", ErrExhausted, size, err)
	}
	m := &Mapping{data: data, claim: &claim{data: data, areas: areas}}
	m.cleanup = runtime.AddCleanup(m, (*claim).giveBackForgotten, m.claim)
	mappings.Add(1)
	if request.Viewable != 0 {
		return m.makeViewable(request.Viewable)
	}
	return m, nil
}

func (c *claim) giveBackForgotten() {
	c.giveBack()
	pressure.Found()
}

func (c *claim) giveBack() {
	release(c.data)
	c.count(0)
	mappings.Sub(1)
	process().give(uint64(len(c.data)), c.areas)
}

// Bytes returns the whole range. Touching more than the committed prefix faults.
func (m *Mapping) Bytes() []byte { return m.data }

// Commit makes at least the first size bytes readable and writable. New bytes
// are zero. Its error wraps ErrExhausted.
func (m *Mapping) Commit(size uint64) error {
	if size <= uint64(m.committed) {
		return nil
	}
	if size > uint64(len(m.data)) {
		return fmt.Errorf("%w: %d bytes do not fit in the %d reserved", ErrExhausted, size, len(m.data))
	}
	end := int(roundToPage(size))
	if err := Allow(m.data[m.committed:end]); err != nil {
		return err
	}
	m.setCommitted(end)
	m.preferHugePages()
	return nil
}

func (m *Mapping) setCommitted(size int) {
	m.committed = size
	m.claim.count(size)
}

// Discard zeroes the committed bytes from offset on, and returns the memory of
// their whole pages to the system. They stay accessible. No image may reach that far.
func (m *Mapping) Discard(offset uint64) {
	if offset >= uint64(m.committed) {
		return
	}
	boundary := roundToPage(offset)
	clear(m.data[offset:boundary])
	if pages := m.data[boundary:m.committed]; len(pages) > 0 && discard(pages) != nil {
		clear(pages)
	}
}

// smallPages is how much of a range is spared huge pages. They gain a few percent on
// programs that use less, but cost up to 15% where memory is touched sparsely, or
// where a hypervisor has taken the free ones back.
const smallPages = 64 << 20

// preferHugePages asks the system to back all but the start of a large range with
// huge pages. It also spares an image, and what a Mapping that is reused may grow into.
func (m *Mapping) preferHugePages() {
	start := smallPages
	if m.image != nil {
		start = max(start, m.image.size+MaxWarm)
	}
	if !m.huge && m.viewing == nil && m.committed > start && process().split() {
		m.huge = true
		m.claim.areas++
		adviseHugePages(m.data[start:])
	}
}

// Release gives the range back. Further calls do nothing.
func (m *Mapping) Release() {
	if m.data != nil {
		m.cleanup.Stop()
		m.claim.giveBack()
		m.data = nil
		m.committed = 0
		m.image = nil
		m.spare = nil
	}
}
