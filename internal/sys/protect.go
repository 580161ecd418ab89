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

// Executable returns a Mapping that starts with a copy of code, and can no longer be written.
func Executable(code []byte) (*Mapping, error) {
	size := uint64(len(code))
	m, err := Reserve(size, size)
	if err != nil {
		return nil, err
	}
	if err = m.Commit(size); err == nil {
		copy(m.data, code)
		err = makeExecutable(m.data)
	}
	if err != nil {
		m.Release()
		return nil, err
	}
	return m, nil
}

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
