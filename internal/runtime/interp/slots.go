package interp

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A phi shares a slot with each operand that is never live at the same time,
// which leaves few moves on edges. Each such group then holds a slot from its
// first point to its last.

type allocation struct {
	leaders []ssa.Value // by value, one nearer to the leader of its group; None for a leader
	slots   []uint32    // by value
	used    uint32      // the number of slots
	events  []uint64
	free    [3][]uint32 // by slotCount
}

func (c *compiler) leader(v ssa.Value) ssa.Value {
	for c.leaders[v] != ssa.None {
		if above := c.leaders[c.leaders[v]]; above != ssa.None {
			c.leaders[v] = above
		}
		v = c.leaders[v]
	}
	return v
}

// unite joins two groups if it can. Only a leader has live spans.
func (c *compiler) unite(x, y ssa.Value) {
	x, y = c.leader(x), c.leader(y)
	if len(c.live[x]) < len(c.live[y]) {
		x, y = y, x
	}
	if x == y || slices.ContainsFunc(c.live[y], c.live[x].overlap) {
		return
	}
	for _, s := range c.live[y] {
		c.live[x] = c.live[x].with(s)
	}
	c.leaders[y], c.live[y] = x, nil
}

// coalesce serves either the edges that close a cycle, or the others.
func (c *compiler) coalesce(backward bool) {
	for _, b := range c.f.Blocks {
		for _, phi := range c.f.Phis(b) {
			for i, arg := range c.f.Args(phi) {
				if c.uses[phi] != 0 && !c.isConst(arg) && b.Preds[i].Block.ID >= b.ID == backward {
					c.unite(phi, arg)
				}
			}
		}
	}
}

func (c *compiler) assignSlots() {
	f := &c.f
	c.leaders, c.slots = container.Zeroed(c.leaders, len(f.Insts)), container.Zeroed(c.slots, len(f.Insts))
	c.coalesce(true)
	c.coalesce(false)
	c.used = firstArg
	for _, param := range f.Entry().Insts[:len(f.Signature.Params)] {
		c.slots[c.leader(param)] = c.used
		c.used += slotCount(f.TypeOf(param))
	}
	// An event is a point, then whether a group starts there, then the group.
	const starts = 1 << 31
	c.events = c.events[:0]
	for v, live := range c.live {
		if len(live) > 0 && c.slots[v] == 0 {
			c.events = append(c.events, uint64(live[0].start)<<32|starts|uint64(v), uint64(live[len(live)-1].end)<<32|uint64(v))
		}
	}
	slices.Sort(c.events)
	for _, event := range c.events {
		v := ssa.Value(event % starts)
		count := slotCount(f.TypeOf(v))
		switch free := &c.free[count]; {
		case event&starts == 0:
			*free = append(*free, c.slots[v])
		case len(*free) > 0:
			c.slots[v] = container.Pop(free)
		default:
			c.slots[v] = c.used
			c.used += count
		}
	}
	c.free[1], c.free[2] = c.free[1][:0], c.free[2][:0]
	for v := range c.slots {
		c.slots[v] = c.slots[c.leader(ssa.Value(v))]
	}
}
