package shrink

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A census counts the references from the roots and from what they lead to. A
// function counts as its stand-in, and a global that is only set as unused.
type census struct {
	counts  [numSpaces][]uint32
	sets    []uint32 // by global
	escapes []bool   // by function: something other than a call names it
	reached []uint32 // the defined functions, as they were found
}

func (u *unit) takeCensus() *census {
	c := &census{sets: make([]uint32, len(u.GlobalTypes)), escapes: make([]bool, len(u.FuncTypes))}
	for space, n := range [numSpaces]int{funcs: len(u.FuncTypes), globals: len(u.GlobalTypes), types: len(u.Types)} {
		c.counts[space] = make([]uint32, n)
	}
	for work := [][]reference{u.roots}; len(work) > 0; {
		for _, r := range container.Pop(&work) {
			space, index := spaceOf(r.op), r.index
			switch {
			case r.op == wasm.OpGlobalSet:
				c.sets[index]++
				continue
			case space == funcs:
				index = u.standIn[index]
				c.escapes[index] = c.escapes[index] || r.op != wasm.OpCall
			}
			if c.counts[space][index]++; c.counts[space][index] > 1 {
				continue
			}
			if imported := u.Imported[wasm.ExternGlobal]; space == globals && index >= imported {
				work = append(work, u.initializers[index-imported].references)
			} else if space == funcs && index >= u.imported {
				work, c.reached = append(work, u.defined(index).references), append(c.reached, index)
			}
		}
	}
	return c
}
