package wasm

import (
	"cmp"
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Liveness is computed one value at a time. Each value has a single definition, which dominates
// its uses, so it is live on exactly the paths that lead back from a use to that definition.
// Walking those paths is called tracing.
//
// Live ranges are made of positions, which number the stackified code of all blocks in order.
// An instruction has two: it reads at the even one and writes at the odd one. A block has two
// more at its start, where its phis are written, and two at its end, where the operands of its
// successors' phis are read.

// A class is a set of values that share a local. Each value that needs a local starts in a class
// of its own, and coalescing merges them. The classes form a union-find forest.
type class struct {
	occupancy
	typ    wasm.ValType
	parent int32 // the class itself, unless it has been merged into another
	colour int32
	def    point // where its first value is defined
	uses   int32 // the head of the list of that value's uses, in liveness.useList
}

// A point is a position and the block that it is in.
type point struct{ block, position int32 }

// A use is an entry in a linked list. Index 0 ends the list.
type use struct {
	point
	next int32
}

type liveness struct {
	rangeStore
	classes []class // Index 0 is unused, and the parameters come next.
	useList []use
	// effort is how many more edges may be walked. Once it runs out, a value that crosses
	// blocks counts as live everywhere and gets a local to itself. That keeps the time linear.
	effort int

	// The state of trace.
	traceID int32
	reached []reach // by block
	touched []int32 // the blocks that this trace has reached
	points  []point // a buffer for its argument
	found   rangeSet
}

// A reach says up to which position of a block a value is live. It counts only if traceID is
// that of the current trace, so the table never needs clearing.
type reach struct{ traceID, until int32 }

// The effort that a function is allowed: a base, and some more for each instruction and use.
const (
	baseEffort   = 1 << 20
	effortPerUse = 100
)

// segmentBytes is the memory that a segment takes, with its copies in merged classes and colours.
const segmentBytes = 32

// positionOf returns the position at which the instruction b.code[index] reads.
func (b *Backend) positionOf(block, index int32) int32 { return 2 * (index + 2*block + 1) }

// startOf returns a block's first position.
func (b *Backend) startOf(block int32) int32 { return b.positionOf(block, b.codeOf[block].first-1) }

// endOf returns the position after a block's last, which is the start of the next block.
func (b *Backend) endOf(block int32) int32 { return b.positionOf(block, b.codeOf[block].limit+1) }

// lastPoint is where a block hands values to its successors.
func (b *Backend) lastPoint(block int32) point { return point{block, b.endOf(block) - 1} }

// findRanges makes a class for each value that needs a local, and finds where it is live.
func (b *Backend) findRanges() {
	b.listUses()
	b.segments.Reset()
	b.reached = container.Zeroed(b.reached, len(b.f.Blocks))
	b.traceID = 0
	b.effort = baseEffort + effortPerUse*(len(b.code)+len(b.useList))
	var segments int64
	for i := 1; i < len(b.classes); i++ {
		c := &b.classes[i]
		b.points = b.points[:0]
		for u := c.uses; u != 0; u = b.useList[u].next {
			b.points = append(b.points, b.useList[u].point)
		}
		if traced := b.trace(c.def, b.points, nil); !traced {
			b.found = append(b.found[:0], segment{0, math.MaxInt32})
		}
		segments += int64(len(b.found))
		b.f.Meter.Hold(budget.LiveValues, segmentBytes*segments)
		c.live = b.segments.Copy(b.found)
	}
}

// listUses makes the classes, and records the definition and the uses of each.
func (b *Backend) listUses() {
	f := b.f
	b.classes = append(b.classes[:0], class{})
	b.useList = append(b.useList[:0], use{})
	for _, t := range b.signature.Params {
		b.newClass(t)
	}
	for _, v := range f.Entry().Insts {
		if inst := f.Inst(v); inst.Op == ssa.Param {
			b.values[v].class = int32(inst.Imm) + 1
		}
	}
	for _, block := range f.Blocks {
		id := block.ID
		for _, phi := range f.Phis(block) {
			b.classOf(phi).def = point{id, b.startOf(id)}
			for i, arg := range f.Args(phi) {
				if !b.isLiteral(arg) {
					b.addUse(arg, b.lastPoint(block.Preds[i].Block.ID))
				}
			}
		}
		for i := b.codeOf[id].first; i < b.codeOf[id].limit; i++ {
			switch in := b.code[i]; in.op {
			case wasm.OpLocalGet:
				b.addUse(ssa.Value(in.x), point{id, b.positionOf(id, i)})
			case wasm.OpLocalSet, wasm.OpLocalTee:
				b.classOf(ssa.Value(in.x)).def = point{id, b.positionOf(id, i) + 1}
			}
		}
	}
}

// isLiteral reports whether a phi gets its operand v from a constant instruction, not a local.
func (b *Backend) isLiteral(v ssa.Value) bool {
	return b.f.Inst(v).Op == ssa.Const || b.values[v].typ == untypedNull
}

func (b *Backend) newClass(t wasm.ValType) int32 {
	id := int32(len(b.classes))
	b.classes = append(b.classes, class{typ: t, parent: id})
	return id
}

// classOf returns the class that v starts in, and makes it if need be.
func (b *Backend) classOf(v ssa.Value) *class {
	info := &b.values[v]
	if info.class == 0 {
		info.class = b.newClass(nullable(info.typ))
	}
	return &b.classes[info.class]
}

func (b *Backend) addUse(v ssa.Value, at point) {
	c := b.classOf(v)
	b.useList = append(b.useList, use{at, c.uses})
	c.uses = int32(len(b.useList) - 1)
}

// trace sets b.found to the live range of a value with the given definition and uses. It
// returns false if that range overlaps avoid, or if the effort runs out.
func (b *Backend) trace(def point, uses []point, avoid rangeSet) bool {
	b.traceID++
	b.touched = b.touched[:0]
	b.extend(def.block, def.position+1)
	for _, use := range uses {
		b.extend(use.block, use.position+1)
	}
	// The list is also the work queue. The walk stops at its first block, which has the definition.
	for i := 1; i < len(b.touched); i++ {
		block := b.f.Blocks[b.touched[i]]
		b.effort -= len(block.Preds)
		if b.effort < 0 {
			return false
		}
		if avoid != nil && avoid.contains(b.reached[block.ID].until-1) {
			return false
		}
		for _, e := range block.Preds {
			b.extend(e.Block.ID, b.endOf(e.Block.ID))
		}
	}
	b.collectSegments(def)
	return !avoid.overlaps(b.found)
}

// extend notes that the value being traced is live in a block up to a position.
func (b *Backend) extend(block, until int32) {
	r := &b.reached[block]
	if r.traceID == b.traceID {
		r.until = max(r.until, until)
		return
	}
	*r = reach{b.traceID, until}
	b.touched = append(b.touched, block)
}

// collectSegments turns the blocks that a trace has reached into b.found. A run of consecutive
// blocks that the value is live through becomes one segment.
func (b *Backend) collectSegments(def point) {
	continuesPrevious := func(id int32) bool {
		if id == def.block || id == 0 || int(id) >= len(b.reached) {
			return false
		}
		return b.reached[id].traceID == b.traceID && b.reached[id-1] == reach{b.traceID, b.startOf(id)}
	}
	b.found = b.found[:0]
	for _, id := range b.touched {
		if continuesPrevious(id) {
			continue
		}
		start := def.position
		if id != def.block {
			start = b.startOf(id)
		}
		last := id
		for continuesPrevious(last + 1) {
			last++
		}
		b.found = append(b.found, segment{start, b.reached[last].until})
	}
	slices.SortFunc(b.found, func(x, y segment) int { return cmp.Compare(x.start, y.start) })
}
