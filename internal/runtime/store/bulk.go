package store

import "github.com/tamarack/tamarack/internal/contract/trap"

// chunk is how many elements a long operation handles between polls. It is a
// multiple of the size of every array element.
const chunk = 256 << 10

// span returns s[start:start+length], if that is within s.
func span[T any](s []T, start, length uint64) ([]T, bool) {
	if size := uint64(len(s)); start > size || length > size-start {
		return nil, false
	}
	return s[start : start+length], true
}

// copyRange is any copy whose operands are target, source and length.
func copyRange[T any](o operation, to, from []T, slots []uint64, outOfBounds trap.Code) error {
	target, targetOK := span(to, slots[0], slots[2])
	source, sourceOK := span(from, slots[1], slots[2])
	if !targetOK || !sourceOK {
		return outOfBounds
	}
	return copyChunks(o, target, source, slots[0] > slots[1])
}

// copyChunks copies between ranges of one length. If they overlap, backward must
// say whether target starts after source.
func copyChunks[T any](o operation, target, source []T, backward bool) error {
	for len(target) > chunk {
		if backward {
			rest := len(target) - chunk
			copy(target[rest:], source[rest:])
			target, source = target[:rest], source[:rest]
		} else {
			copy(target[:chunk], source)
			target, source = target[chunk:], source[chunk:]
		}
		if err := o.poll(); err != nil {
			return err
		}
	}
	copy(target, source)
	return nil
}

func fillChunks[T byte | uint32](o operation, target []T, value T) error {
	for ; len(target) > chunk; target = target[chunk:] {
		fill(target[:chunk], value)
		if err := o.poll(); err != nil {
			return err
		}
	}
	fill(target, value)
	return nil
}

func fill[T byte | uint32](target []T, value T) {
	if value == 0 {
		clear(target)
		return
	}
	seed := target[:min(len(target), 32)]
	for i := range seed {
		seed[i] = value
	}
	repeat(target, len(seed))
}

// repeat fills target with copies of its first n elements. It doubles them, but
// only up to a block that stays in the cache.
func repeat[T any](target []T, n int) {
	const block = 8 << 10
	for done := n; done < len(target); {
		done += copy(target[done:], target[:n])
		if n < block {
			n = done
		}
	}
}

// makeElems leaves a large slice to another goroutine, since Go may take many
// milliseconds to clear it.
func (o operation) makeElems(n uint64) ([]uint32, error) {
	if n <= chunk || o.in == nil {
		return make([]uint32, n), nil
	}
	made := make(chan []uint32, 1)
	go func() { made <- make([]uint32, n) }()
	select {
	case elems := <-made:
		return elems, nil
	case <-o.ctx.Done():
	case <-o.in.Store.CallClosed():
	}
	return nil, o.poll()
}
