package wasm

// A span is a part of a slice that many share.
type span struct{ first, limit int32 }

func part[T any](all []T, s span) []T { return all[s.first:s.limit:s.limit] }

// store appends items to all, and returns where they are.
func store[T any](all *[]T, items ...T) span {
	first := len(*all)
	*all = append(*all, items...)
	return span{int32(first), int32(len(*all))}
}

// A pool makes slices that last until it is reset.
type pool[T any] struct{ chunk []T }

func (p *pool[T]) reset() { p.chunk = p.chunk[:0] }

// copy returns a copy of items with room for spare more.
func (p *pool[T]) copy(items []T, spare int) []T {
	first, n := len(p.chunk), len(items)+spare
	if first+n > cap(p.chunk) {
		p.chunk, first = make([]T, 0, 2*cap(p.chunk)+n), 0
	}
	p.chunk = p.chunk[:first+n]
	return append(p.chunk[first:first:first+n], items...)
}
