package container

// An Arena makes many small slices out of few allocations. The zero Arena is ready
// for use.
type Arena[T any] struct {
	free []T
	next int // the length of the next block
}

const maxArenaBlock = 1 << 18

// Copy returns a copy of s.
func (a *Arena[T]) Copy(s []T) []T {
	if len(s) > len(a.free) {
		a.next = min(2*a.next+len(s), maxArenaBlock)
		a.free = make([]T, max(a.next, len(s)))
	}
	n := copy(a.free, s)
	s, a.free = a.free[:n:n], a.free[n:]
	return s
}
