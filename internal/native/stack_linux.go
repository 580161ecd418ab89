//go:build amd64 || arm64

package native

import (
	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/sys"
)

func newStack() (*stack, error) {
	mapping, err := sys.Reserve(2*regionSize, 2*regionSize)
	if err != nil {
		return nil, err
	}
	// Treating what follows the region as part of it keeps the mapping in two areas.
	region := mapping.Bytes()[-addressOf(mapping.Bytes())&(regionSize-1):]
	if err := unix.Mprotect(region[guardSize:], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		mapping.Release()
		return nil, err
	}
	_ = unix.Madvise(mapping.Bytes(), unix.MADV_NOHUGEPAGE) // most stacks use a page or two
	s := &stack{mapping: mapping}
	s.init(region[:regionSize])
	s.guard = guardSize
	return s, nil
}

// moveGuard changes the size of an idle stack.
func (s *stack) moveGuard(guard uintptr) error {
	pages, protection := s.region[min(guard, s.guard):max(guard, s.guard)], unix.PROT_NONE
	if guard < s.guard {
		protection = unix.PROT_READ | unix.PROT_WRITE
	}
	s.guard = guard
	return unix.Mprotect(pages, protection)
}

// discard zeroes all but the top part of an idle stack, and frees its memory.
func (s *stack) discard() {
	_ = unix.Madvise(s.region[guardSize:regionSize-shallowStack], unix.MADV_DONTNEED) // at worst it stays resident
}
