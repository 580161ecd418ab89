package vmem

import (
	"fmt"
	"sync"
)

// roomyBytes holds a hundred guarded memories. A 39-bit address space has less.
const roomyBytes = 1 << 40

// Roomy reports whether the process can afford gigabytes that fault after each memory.
func Roomy() bool { return process().roomy() }

// Allow makes pages of a Mapping readable and writable. Its error wraps ErrExhausted.
func Allow(pages []byte) error {
	err := tryAllow(pages)
	if err != nil {
		relieve(func() bool {
			err = tryAllow(pages)
			return err == nil
		})
	}
	return err
}

func tryAllow(pages []byte) error {
	if left := dataLeft(); uint64(len(pages)) > left {
		return fmt.Errorf("%w: %d bytes are needed, and the process's limit on data leaves %d", ErrExhausted, len(pages), left)
	}
	if err := commit(pages); err != nil {
		return fmt.Errorf("%w: committing %d bytes: %w", ErrExhausted, len(pages), err)
	}
	return nil
}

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
