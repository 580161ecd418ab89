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
	region := mapping.Bytes()[-addressOf(mapping.Bytes())&(regionSize-1):][:regionSize]
	if err := unix.Mprotect(region[guardSize:], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		mapping.Release()
		return nil, err
	}
	_ = unix.Madvise(region, unix.MADV_NOHUGEPAGE) // most stacks use a page or two
	s := &stack{mapping: mapping}
	s.init(region)
	return s, nil
}

// discard zeroes all but the top part of an idle stack, and frees its memory.
func (s *stack) discard() {
	_ = unix.Madvise(s.region[guardSize:regionSize-shallowStack], unix.MADV_DONTNEED) // at worst it stays resident
}
