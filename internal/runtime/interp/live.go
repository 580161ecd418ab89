package interp

import (
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Liveness is computed one value at a time, by walking the control-flow graph backward from the
// value's uses to its definition.
//
// The result is a set of points. Step i reads its operands at point 2i and runs at point 2i+1. Its
// result exists from point 2i+2 on, so the result may take the slot of an operand. A phi is defined
// at the first point of its block, and its operands are live to the end of the predecessors.

type liveness struct {
	live    []spans // by value; empty for one that needs no slot
	storage spans   // what those are parts of

	defs     []place  // by value
	lastUse  []uint32 // by value, the head of its list in useLists
	useLists []use    // Index 0 ends a list.

	reached []reach // by block
	touched []int32 // the blocks that the current walk has reached
	// effort is how many more edges may be walked for free. Once it runs out, a value that crosses
	// more than maxEdgesWhenSpent edges counts as live everywhere. A reference cannot, since roots
	// must be exact, so its walk is charged to the function's budget.
	effort int
}

const (
	baseEffort        = 1 << 20
	effortPerValue    = 100
	maxEdgesWhenSpent = 256
)

// A place is a point and the block that it belongs to.
type place struct {
	block int32
	point uint32
}

// noDefinition is the place of a value that needs no slot.
var noDefinition = place{block: -1}

// A use says that a value must last up to a point, not including it.
type use struct {
	place
	next uint32
}

// A reach says up to which point of a block a value is live. It is stale unless that value is the
// one being walked, so the table needs no clearing between walks.
type reach struct {
	value ssa.Value
	until uint32
}

func (c *compiler) blockStart(id int32) uint32 { return 2 * c.starts[id] }
func (c *compiler) blockEnd(id int32) uint32   { return 2 * c.starts[id+1] }

func (c *compiler) findLiveSpans() {
	f := &c.f
	c.listUses()
	c.live = container.Zeroed(c.live, len(f.Insts))
	c.reached = container.Zeroed(c.reached, len(f.Blocks))
	c.storage = c.storage[:0]
	c.effort = baseEffort + effortPerValue*len(f.Insts)
	for v, def := range c.defs {
		if def != noDefinition {
			c.live[v] = c.liveSpans(ssa.Value(v))
		}
	}
}

// listUses records where each value is defined and used.
func (c *compiler) listUses() {
	f := &c.f
	c.defs = container.Sized(c.defs, len(f.Insts))
	for v := range c.defs {
		c.defs[v] = noDefinition
	}
	c.lastUse = container.Zeroed(c.lastUse, len(f.Insts))
	c.useLists = append(c.useLists[:0], use{})
	for _, b := range f.Blocks {
		c.listPhisAndParams(b)
		for i := c.starts[b.ID]; i < c.starts[b.ID+1]; i++ {
			s := &c.steps[i]
			afterReading := place{b.ID, 2*i + 1}
			for _, v := range [...]ssa.Value{s.x, s.y, s.z} {
				c.noteUse(v, afterReading)
			}
			for _, v := range s.args {
				c.noteUse(v, afterReading)
			}
			if s.dest != ssa.None {
				c.defs[s.dest] = place{b.ID, 2*i + 2}
			}
		}
	}
}

// listPhisAndParams does listUses for the instructions that start a block and have no step.
func (c *compiler) listPhisAndParams(b *ssa.Block) {
	for _, v := range b.Insts {
		if op := c.f.Inst(v).Op; op != ssa.Phi && op != ssa.Param {
			return
		}
		if c.uses[v] == 0 {
			continue
		}
		c.defs[v] = place{b.ID, c.blockStart(b.ID)}
		for i, arg := range c.f.Args(v) {
			pred := b.Preds[i].Block.ID
			c.noteUse(arg, place{pred, c.blockEnd(pred)})
		}
	}
}

func (c *compiler) noteUse(v ssa.Value, until place) {
	if v == ssa.None || c.isConst(v) {
		return
	}
	c.useLists = append(c.useLists, use{until, c.lastUse[v]})
	c.lastUse[v] = uint32(len(c.useLists) - 1)
}

// liveSpans walks from v's uses back to its definition, and returns the points on the way.
func (c *compiler) liveSpans(v ssa.Value) spans {
	def := c.defs[v]
	c.touched = c.touched[:0]
	c.extend(v, def.block, def.point+1)
	for u := c.lastUse[v]; u != 0; u = c.useLists[u].next {
		c.extend(v, c.useLists[u].block, c.useLists[u].point)
	}

	mayGiveUp := c.effort < 0 && c.f.TypeOf(v) != ssa.Ref
	edges := 0
	// The list is also the work queue. The walk stops at its first block, which has the definition.
	for i := 1; i < len(c.touched); i++ {
		preds := c.f.Blocks[c.touched[i]].Preds
		edges += len(preds)
		if mayGiveUp && edges > maxEdgesWhenSpent {
			return spans{{0, math.MaxUint32}}
		}
		for _, e := range preds {
			c.extend(v, e.Block.ID, c.blockEnd(e.Block.ID))
		}
	}
	c.effort -= edges
	if c.effort < 0 && !mayGiveUp {
		c.f.Meter.Spend(budget.LiveReferences, edges)
	}
	return c.touchedSpans(def)
}

// extend notes that v is live in a block up to a point.
func (c *compiler) extend(v ssa.Value, block int32, until uint32) {
	r := &c.reached[block]
	if r.value != v {
		*r = reach{value: v}
		c.touched = append(c.touched, block)
	}
	r.until = max(r.until, until)
}

// touchedSpans turns the blocks that a walk has reached into spans.
func (c *compiler) touchedSpans(def place) spans {
	slices.Sort(c.touched)
	first := len(c.storage)
	for _, block := range c.touched {
		s := span{c.blockStart(block), c.reached[block].until}
		if block == def.block {
			s.start = def.point
		}
		if last := len(c.storage) - 1; last >= first && c.storage[last].end == s.start {
			c.storage[last].end = s.end
		} else {
			c.storage = append(c.storage, s)
		}
	}
	const spanBytes = 48 // including the outgrown arrays that earlier values still point into
	c.f.Meter.Hold(budget.LiveValues, spanBytes*int64(len(c.storage)))
	return slices.Clip(c.storage[first:])
}
