package container

// An Arena makes many small slices out of a few large blocks. The zero Arena is ready for use.
type Arena[T any] struct {
	block []T // the latest allocation; its length is the part that has been handed out
}

// maxArenaBlock bounds the doubling of blocks, and so the memory that lies unused.
const maxArenaBlock = 1 << 18

// Make returns an empty slice with room for exactly n elements.
func (a *Arena[T]) Make(n int) []T {
	if len(a.block)+n > cap(a.block) {
		size := min(2*cap(a.block)+n, maxArenaBlock)
		a.block = make([]T, 0, max(size, n))
	}
	first := len(a.block)
	a.block = a.block[:first+n]
	return a.block[first : first : first+n]
}

// Copy returns a copy of s. It has no spare capacity, so appending to it cannot change another.
func (a *Arena[T]) Copy(s []T) []T { return append(a.Make(len(s)), s...) }

// Reset lets the arena use its memory again. The slices that it has made are then invalid.
func (a *Arena[T]) Reset() { a.block = a.block[:0] }
