package sys

import "sync"

// roomyBytes holds a hundred guarded memories. A 39-bit address space has less.
const roomyBytes = 1 << 40

// Roomy reports whether the process can afford gigabytes that fault after each memory.
func Roomy() bool { return Vast && process().maxBytes >= roomyBytes }

// These are for the pages of a Mapping that is not used from its start up.

// Allow makes pages readable and writable.
func Allow(pages []byte) error { return commit(pages) }

// Forbid makes pages inaccessible.
func Forbid(pages []byte) error { return uncommit(pages) }

// Drop zeroes accessible pages, and gives back their memory.
func Drop(pages []byte) error { return discard(pages) }

// MakeExecutable lets the pages of m, which are all committed, be run and no longer written.
func (m *Mapping) MakeExecutable() error { return makeExecutable(m.data) }

// CanExecute reports whether the system lets the process run code that it has written.
var CanExecute = sync.OnceValue(func() bool {
	page, err := reserve(int(pageSize))
	if err != nil {
		return false
	}
	defer release(page)
	if !toleratesUnsignedCode() || commit(page) != nil {
		return false
	}
	page[0] = 0 // some policies only refuse pages that have been written
	return makeExecutable(page) == nil
})
