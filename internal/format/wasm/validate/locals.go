package validate

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// locals holds the locals of one function. A few bytes can declare thousands, so
// no more are spelled out than the body has bytes; the rest are found by search.
type locals struct {
	types  []wasm.ValType // of the first locals
	params uint32
	runs   []wasm.Locals
	ends   []uint32 // the index after each run
	count  uint32

	// A local without a default value counts as set up to the end of the block
	// that first sets it.
	isSet []bool
	set   []uint32 // those marked in isSet, in order
}

func (c *checker) declareLocals(f *wasm.Func) {
	l, params := &c.locals, c.Types[f.Type].Func.Params
	l.types, l.params = append(l.types[:0], params...), uint32(len(params))
	l.runs, l.ends, l.count = f.Locals, l.ends[:0], l.params
	for _, run := range f.Locals {
		c.checkValType(run.Type)
		c.checkLimit("locals", uint64(l.count)+uint64(run.Count), MaxLocals)
		l.count += run.Count
		l.ends = append(l.ends, l.count)
		for len(l.types) < min(int(l.count), len(f.Body.Code)) {
			l.types = append(l.types, run.Type)
		}
	}
	if more := int(l.count) - len(l.isSet); more > 0 {
		l.isSet = append(l.isSet, make([]bool, more)...)
	}
}

func (c *checker) localType(index uint32) wasm.ValType {
	if types := c.locals.types; uint64(index) < uint64(len(types)) {
		return types[index]
	}
	return c.searchLocal(index)
}

func (c *checker) searchLocal(index uint32) wasm.ValType {
	c.checkIndex("local", index, int(c.locals.count))
	run, _ := slices.BinarySearch(c.locals.ends, index+1)
	return c.locals.runs[run].Type
}

func (l *locals) isUnset(index uint32, t wasm.ValType) bool {
	return !hasDefault(t) && index >= l.params && !l.isSet[index]
}

func (c *checker) getLocal(index uint32) wasm.ValType {
	t := c.localType(index)
	if c.locals.isUnset(index, t) {
		c.fail("uninitialized local %d: one of type %s must be set before it is read", index, t)
	}
	return t
}

func (c *checker) setLocal(index uint32) wasm.ValType {
	t := c.localType(index)
	if l := &c.locals; l.isUnset(index, t) {
		l.isSet[index], l.set = true, append(l.set, index)
	}
	return t
}

// keepSet forgets all but the first n locals that were set.
func (l *locals) keepSet(n uint32) {
	for _, index := range l.set[n:] {
		l.isSet[index] = false
	}
	l.set = l.set[:n]
}
