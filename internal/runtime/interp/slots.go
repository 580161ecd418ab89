package interp

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Slots are assigned in two stages. First each phi is put in one group with those of its operands
// that are never live at the same time, which leaves few moves on edges. Then a linear scan gives
// each group a slot from its first point to its last.
//
// The groups form a union-find forest. The value at the root of a group is called its leader.

type allocation struct {
	parents []ssa.Value // by value, the next one on the way to its leader; None for a leader
	slots   []uint32    // by value
	used    uint32      // the number of slots so far
	events  []event
	free    [vectorSlots + 1][]uint32 // the free slots, by how many a value takes
}

// An event is the start or the end of a group's life. Events sort by their point, and at one
// point the ends come first.
type event uint64

const (
	groupEnds   event = 0
	groupStarts event = 1 << 31
)

func newEvent(point uint32, kind event, leader ssa.Value) event {
	return event(point)<<32 | kind | event(leader)
}

func (e event) kind() event       { return e & groupStarts }
func (e event) leader() ssa.Value { return ssa.Value(e % groupStarts) }

func (c *compiler) assignSlots() {
	f := &c.f
	c.parents = container.Zeroed(c.parents, len(f.Insts))
	c.slots = container.Zeroed(c.slots, len(f.Insts))
	// A move on a back edge runs most often, so those edges get the first choice.
	c.coalesce(true)
	c.coalesce(false)
	// The parameters stay where the caller has put them, and keep their slots throughout.
	c.used = firstArg
	for _, param := range f.Entry().Insts[:len(f.Signature.Params)] {
		c.slots[c.leader(param)] = c.used
		c.used += slotCount(f.TypeOf(param))
	}
	c.scanGroups()
	for v := range c.slots {
		c.slots[v] = c.slots[c.leader(ssa.Value(v))]
	}
}

// leader returns the leader of v's group, and shortens the way to it.
func (c *compiler) leader(v ssa.Value) ssa.Value {
	for c.parents[v] != ssa.None {
		if above := c.parents[c.parents[v]]; above != ssa.None {
			c.parents[v] = above
		}
		v = c.parents[v]
	}
	return v
}

// unite merges the groups of two values, unless they are ever live at the same time. The leader
// takes over the live spans of the whole group.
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
	c.parents[y] = x
	c.live[y] = nil
}

// coalesce unites phis with their operands, either on the back edges or on the others.
func (c *compiler) coalesce(backEdges bool) {
	for _, b := range c.f.Blocks {
		for _, phi := range c.f.Phis(b) {
			if c.uses[phi] == 0 {
				continue
			}
			for i, arg := range c.f.Args(phi) {
				isBackEdge := b.Preds[i].Block.ID >= b.ID
				if isBackEdge == backEdges && !c.isConst(arg) {
					c.unite(phi, arg)
				}
			}
		}
	}
}

// scanGroups gives a slot to each leader that has none yet.
func (c *compiler) scanGroups() {
	c.events = c.events[:0]
	for v, live := range c.live {
		if len(live) > 0 && c.slots[v] == 0 {
			start := newEvent(live[0].start, groupStarts, ssa.Value(v))
			end := newEvent(live[len(live)-1].end, groupEnds, ssa.Value(v))
			c.events = append(c.events, start, end)
		}
	}
	slices.Sort(c.events)
	for _, e := range c.events {
		v := e.leader()
		count := slotCount(c.f.TypeOf(v))
		free := &c.free[count]
		switch {
		case e.kind() == groupEnds:
			*free = append(*free, c.slots[v])
		case len(*free) > 0:
			c.slots[v] = container.Pop(free)
		default:
			c.slots[v] = c.used
			c.used += count
		}
	}
	for count := range c.free {
		c.free[count] = c.free[count][:0]
	}
}
