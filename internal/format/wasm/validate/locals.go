package validate

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// locals describes the locals of one function, parameters included.
//
// A few bytes can declare thousands of locals. To keep the time linear, types lists no more
// declared locals than the body has bytes. The others are found by a binary search of the runs.
type locals struct {
	types  []wasm.ValType // of the first locals, by index
	params uint32         // the number of parameters
	runs   []wasm.Locals  // the declarations, each of several locals of one type
	ends   []uint32       // for each run, the index that follows its last local
	count  uint32

	// A local without a default value must be set before it is read. It counts as set up to
	// the end of the arm that first sets it.
	isSet []bool   // by index
	set   []uint32 // the indices marked in isSet, in the order in which they were set
}

// declareLocals checks the local declarations of f, and makes them the current ones.
func (c *exprChecker) declareLocals(f *wasm.Func) {
	params := c.Types[f.Type].Func.Params
	l := &c.locals
	l.types = append(l.types[:0], params...)
	l.params = uint32(len(params))
	l.runs = f.Locals
	l.ends = l.ends[:0]
	l.count = l.params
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

func (c *exprChecker) localType(index uint32) wasm.ValType {
	if types := c.locals.types; uint64(index) < uint64(len(types)) {
		return types[index]
	}
	return c.searchLocal(index)
}

func (c *exprChecker) searchLocal(index uint32) wasm.ValType {
	c.checkIndex("local", index, int(c.locals.count))
	run, _ := slices.BinarySearch(c.locals.ends, index+1)
	return c.locals.runs[run].Type
}

// isUnset reports whether a local, whose type is t, may not be read yet.
func (l *locals) isUnset(index uint32, t wasm.ValType) bool {
	return !hasDefault(t) && index >= l.params && !l.isSet[index]
}

// getLocal checks a read of a local, and returns its type.
func (c *exprChecker) getLocal(index uint32) wasm.ValType {
	t := c.localType(index)
	if c.locals.isUnset(index, t) {
		c.fail("uninitialized local %d: one of type %s must be set before it is read", index, t)
	}
	return t
}

// setLocal checks a write to a local, and returns its type.
func (c *exprChecker) setLocal(index uint32) wasm.ValType {
	t := c.localType(index)
	l := &c.locals
	if l.isUnset(index, t) {
		l.isSet[index] = true
		l.set = append(l.set, index)
	}
	return t
}

// truncateSet forgets all but the first n locals that were set.
func (l *locals) truncateSet(n uint32) {
	for _, index := range l.set[n:] {
		l.isSet[index] = false
	}
	l.set = l.set[:n]
}
