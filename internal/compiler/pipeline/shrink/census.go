package shrink

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A census counts the references from the roots and from what they lead to. A
// function counts as its stand-in, and a global that is only set as unused.
type census struct {
	counts  [numSpaces][]uint32 // by index; global.set does not count
	sets    []uint32            // by global
	escapes []bool              // by function: something other than a call names it
	reached []uint32            // the defined functions, as they were found
}

func (u *unit) takeCensus() *census {
	c := &census{sets: make([]uint32, len(u.GlobalTypes)), escapes: make([]bool, len(u.FuncTypes))}
	for space, n := range [numSpaces]int{funcs: len(u.FuncTypes), globals: len(u.GlobalTypes), types: len(u.Types)} {
		c.counts[space] = make([]uint32, n)
	}
	work := [][]reference{u.roots}
	for len(work) > 0 {
		for _, r := range container.Pop(&work) {
			if next := c.count(u, r); len(next) > 0 {
				work = append(work, next)
			}
		}
	}
	return c
}

// count counts r. If it is the first reference to a definition, it returns the references in that.
func (c *census) count(u *unit, r reference) []reference {
	if r.op == wasm.OpGlobalSet {
		c.sets[r.index]++
		return nil
	}
	space := spaceOf(r.op)
	index := r.index
	if space == funcs {
		index = u.standIn[index]
		if r.op != wasm.OpCall {
			c.escapes[index] = true
		}
	}
	c.counts[space][index]++
	if c.counts[space][index] > 1 {
		return nil
	}
	importedGlobals := u.Imported[wasm.ExternGlobal]
	switch {
	case space == globals && index >= importedGlobals:
		return u.initializers[index-importedGlobals].references
	case space == funcs && index >= u.imported:
		c.reached = append(c.reached, index)
		return u.defined(index).references
	}
	return nil
}
