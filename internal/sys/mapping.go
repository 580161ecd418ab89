// Package sys holds what the runtime needs from the operating system and from
// package unsafe: address space that never moves, and views of raw memory.
package sys

import (
	"fmt"
	"os"
	"runtime"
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
	reuse
}

// A claim is what a Mapping must give back.
type claim struct {
	data  []byte
	areas uint64
}

var pageSize = uint64(os.Getpagesize())

func roundToPage(size uint64) uint64 { return (size + pageSize - 1) &^ (pageSize - 1) }

// Reserve sets aside between least and most bytes, none accessible yet. It gives
// less than most only where address space is scarce. Its error wraps ErrExhausted.
func Reserve(least, most uint64) (*Mapping, error) { return reserveAreas(least, most, baseAreas) }

func reserveAreas(least, most, areas uint64) (*Mapping, error) {
	size, err := process().take(least, most, areas)
	if err != nil {
		return nil, err
	}
	data, err := reserve(int(size))
	if err != nil {
		process().give(size, areas)
		return nil, fmt.Errorf("%w: reserving %d bytes: %w", ErrExhausted, size, err)
	}
	m := &Mapping{data: data, claim: &claim{data, areas}}
	m.cleanup = runtime.AddCleanup(m, (*claim).giveBack, m.claim)
	return m, nil
}

func (c *claim) giveBack() {
	release(c.data)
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
	if err := commit(m.data[m.committed:end]); err != nil {
		return fmt.Errorf("%w: committing %d bytes: %w", ErrExhausted, size, err)
	}
	m.committed = end
	m.preferHugePages()
	return nil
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
	if !m.huge && m.committed > start && process().split() {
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
		m.data, m.committed, m.image = nil, 0, nil
	}
}
