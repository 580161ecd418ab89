package interp

import (
	"math"
	"slices"
	"sort"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Step i reads its operands at point 2i and runs at point 2i+1. Its result is
// there from point 2i+2 on, so it may take the slot of an operand.

// A span is the points from start up to end.
type span struct{ start, end uint32 }

// spans are sorted and do not touch.
type spans []span

// after returns the index of the first span that ends after point.
func (all spans) after(point uint32) int {
	return sort.Search(len(all), func(i int) bool { return all[i].end > point })
}

func (all spans) overlap(s span) bool {
	i := all.after(s.start)
	return i < len(all) && all[i].start < s.end
}

// with adds a span that overlaps none.
func (all spans) with(s span) spans {
	from := all.after(s.start)
	to := from
	if from > 0 && all[from-1].end == s.start {
		from--
		s.start = all[from].start
	}
	if to < len(all) && all[to].start == s.end {
		s.end = all[to].end
		to++
	}
	return slices.Replace(all, from, to, s)
}

type liveness struct {
	live     []spans // by value; empty for one that has no slot
	storage  spans
	mentions []mention // 0 ends a list
	values   []struct{ def, uses uint32 }
	reached  []mention // by block, how far the value in next is needed
	touched  []int32
	// effort is how many more edges may be followed freely. Once it runs out, a value that
	// crosses more than longLived keeps its slot throughout. A reference cannot, since
	// roots must be exact, so it is paid for from the function's budget.
	effort int
}

const longLived = 256

// A mention is a place up to which a value must last, or where it is defined.
type mention struct {
	block       int32
	point, next uint32
}

func (c *compiler) mention(block int32, point, next uint32) uint32 {
	c.mentions = append(c.mentions, mention{block, point, next})
	return uint32(len(c.mentions) - 1)
}

func (c *compiler) noteUse(v ssa.Value, block int32, end uint32) {
	if v != ssa.None && !c.isConst(v) {
		c.values[v].uses = c.mention(block, end, c.values[v].uses)
	}
}

func (c *compiler) blockEnd(b *ssa.Block) uint32 { return 2 * c.starts[b.ID+1] }

func (c *compiler) findLiveSpans() {
	f := &c.f
	c.values, c.mentions = container.Zeroed(c.values, len(f.Insts)), append(c.mentions[:0], mention{})
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			if op := f.Inst(v).Op; op != ssa.Phi && op != ssa.Param {
				break
			} else if c.uses[v] == 0 {
				continue
			}
			c.values[v].def = c.mention(b.ID, 2*c.starts[b.ID], 0)
			for i, arg := range f.Args(v) {
				c.noteUse(arg, b.Preds[i].Block.ID, c.blockEnd(b.Preds[i].Block))
			}
		}
		for i := c.starts[b.ID]; i < c.starts[b.ID+1]; i++ {
			s := &c.steps[i]
			for _, v := range [...]ssa.Value{s.x, s.y, s.z} {
				c.noteUse(v, b.ID, 2*i+1)
			}
			for _, v := range s.args {
				c.noteUse(v, b.ID, 2*i+1)
			}
			if s.dest != ssa.None {
				c.values[s.dest].def = c.mention(b.ID, 2*i+2, 0)
			}
		}
	}
	c.live, c.reached = container.Zeroed(c.live, len(f.Insts)), container.Zeroed(c.reached, len(f.Blocks))
	c.storage, c.effort = c.storage[:0], 1<<20+100*len(f.Insts)
	for v, lists := range c.values {
		if lists.def != 0 {
			c.live[v] = c.explore(uint32(v), c.mentions[lists.def], lists.uses)
		}
	}
}

// explore follows the paths from a value's uses back to its definition.
func (c *compiler) explore(v uint32, def mention, uses uint32) spans {
	c.touched = c.touched[:0]
	reach := func(block int32, end uint32) {
		r := &c.reached[block]
		if r.next != v {
			r.next, r.point, c.touched = v, 0, append(c.touched, block)
		}
		r.point = max(r.point, end)
	}
	reach(def.block, def.point+1)
	for ; uses != 0; uses = c.mentions[uses].next {
		reach(c.mentions[uses].block, c.mentions[uses].point)
	}
	edges, mayGiveUp := 0, c.effort < 0 && c.f.Insts[v].Type != ssa.Ref
	for i := 1; i < len(c.touched); i++ {
		preds := c.f.Blocks[c.touched[i]].Preds
		if edges += len(preds); mayGiveUp && edges > longLived {
			return spans{{0, math.MaxUint32}}
		}
		for _, e := range preds {
			reach(e.Block.ID, c.blockEnd(e.Block))
		}
	}
	if c.effort -= edges; c.effort < 0 && !mayGiveUp {
		c.f.Meter.Spend(budget.LiveReferences, edges)
	}
	slices.Sort(c.touched)
	first := len(c.storage)
	for _, block := range c.touched {
		s := span{2 * c.starts[block], c.reached[block].point}
		if block == def.block {
			s.start = def.point
		}
		if last := len(c.storage) - 1; last >= first && c.storage[last].end == s.start {
			c.storage[last].end = s.end
		} else {
			c.storage = append(c.storage, s)
		}
	}
	const spanBytes = 48 // with the outgrown arrays that earlier values still point into
	c.f.Meter.Hold(budget.LiveValues, spanBytes*int64(len(c.storage)))
	return slices.Clip(c.storage[first:])
}
