package native

import "github.com/tamarack/tamarack/internal/sys"

func newStack() (*stack, error) {
	mapping, err := sys.Reserve(2*regionSize, 2*regionSize)
	if err != nil {
		return nil, err
	}
	// Treating what follows the region as part of it keeps the mapping in two areas.
	region := mapping.Bytes()[-addressOf(mapping.Bytes())&(regionSize-1):]
	if err := sys.Allow(region[guardSize:]); err != nil {
		mapping.Release()
		return nil, err
	}
	sys.AvoidHugePages(mapping.Bytes()) // most stacks use a page or two
	s := &stack{mapping: mapping}
	s.init(region[:regionSize])
	s.guard = guardSize
	return s, nil
}

// moveGuard changes the size of an idle stack.
func (s *stack) moveGuard(guard uintptr) error {
	pages, protect := s.region[min(guard, s.guard):max(guard, s.guard)], sys.Forbid
	if guard < s.guard {
		protect = sys.Allow
	}
	s.guard = guard
	return protect(pages)
}

// discard zeroes all but the top part of an idle stack, and frees its memory.
func (s *stack) discard() {
	_ = sys.Drop(s.region[s.guard : regionSize-shallowStack]) // at worst it stays resident
}
