package container

// An Arena makes many small slices out of a few large blocks. The zero Arena is ready for use.
type Arena[T any] struct {
	free      []T // the unused rest of the current block
	blockSize int // doubles with each block, up to maxArenaBlock
}

const maxArenaBlock = 1 << 18

// Copy returns a copy of s. It has no spare capacity, so appending to it cannot change another.
func (a *Arena[T]) Copy(s []T) []T {
	if len(s) > len(a.free) {
		a.blockSize = min(2*a.blockSize+len(s), maxArenaBlock)
		a.free = make([]T, max(a.blockSize, len(s)))
	}
	n := copy(a.free, s)
	s = a.free[:n:n]
	a.free = a.free[n:]
	return s
}
