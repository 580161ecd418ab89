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

// An instruction has two positions: it reads at the first and writes at the second.
// A block has two more at its start, where its phis are written, and two at its
// end, where the operands of its successors' phis are read.

// A class is values that share a local. Each value that needs one starts in its own.
type class struct {
	occupancy
	typ    wasm.ValType
	parent int32 // itself, unless it has been merged
	colour int32
	def    point
	uses   int32 // a list in liveness.useList
}

// A point is a position and its block.
type point struct{ block, position int32 }

type use struct {
	point
	next int32
}

type liveness struct {
	rangeStore
	classes []class // from 1, the parameters first
	useList []use   // from 1
	// effort is how many more edges may be walked. Where it runs out, values get
	// locals of their own, which keeps the time linear.
	effort int

	reached []reach // by block
	stamp   int32
	touched []int32
	points  []point
	found   rangeSet
}

// A reach says how far into a block the value being traced is live.
type reach struct{ stamp, until int32 }

const (
	effortPerUse = 100
	baseEffort   = 1 << 20
)

// segmentBytes is what a segment takes, with its copies in merged classes and in locals.
const segmentBytes = 32

func (b *Backend) positionOf(block, index int32) int32 { return 2 * (index + 2*block + 1) }
func (b *Backend) startOf(block int32) int32           { return b.positionOf(block, b.codeOf[block].first-1) }
func (b *Backend) endOf(block int32) int32             { return b.positionOf(block, b.codeOf[block].limit+1) }

// lastPoint is where a block hands values to its successors.
func (b *Backend) lastPoint(block int32) point { return point{block, b.endOf(block) - 1} }

func (b *Backend) findRanges() {
	b.listUses()
	b.segments.reset()
	b.reached, b.stamp = container.Zeroed(b.reached, len(b.f.Blocks)), 0
	b.effort = baseEffort + effortPerUse*(len(b.code)+len(b.useList))
	var segments int64
	for i := 1; i < len(b.classes); i++ {
		c := &b.classes[i]
		b.points = b.points[:0]
		for u := c.uses; u != 0; u = b.useList[u].next {
			b.points = append(b.points, b.useList[u].point)
		}
		if !b.trace(c.def, b.points, nil) {
			b.found = append(b.found[:0], segment{0, math.MaxInt32})
		}
		segments += int64(len(b.found))
		b.f.Meter.Hold(budget.LiveValues, segmentBytes*segments)
		c.live = b.segments.copy(b.found, 0)
	}
}

func (b *Backend) listUses() {
	f := b.f
	b.classes, b.useList = append(b.classes[:0], class{}), append(b.useList[:0], use{})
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
			if in := b.code[i]; in.op == wasm.OpLocalGet {
				b.addUse(ssa.Value(in.x), point{id, b.positionOf(id, i)})
			} else if in.namesLocal() {
				b.classOf(ssa.Value(in.x)).def = point{id, b.positionOf(id, i) + 1}
			}
		}
	}
}

// isLiteral reports whether a phi gets v from a constant instruction.
func (b *Backend) isLiteral(v ssa.Value) bool {
	return b.f.Inst(v).Op == ssa.Const || b.values[v].typ == untypedNull
}

func (b *Backend) newClass(t wasm.ValType) int32 {
	id := int32(len(b.classes))
	b.classes = append(b.classes, class{typ: t, parent: id})
	return id
}

// classOf returns the class that v starts in.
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

// trace sets b.found to where a value is live, by walking back from its uses to
// its definition. It gives up on meeting avoid, or for lack of effort.
func (b *Backend) trace(def point, uses []point, avoid rangeSet) bool {
	b.stamp++
	b.touched = b.touched[:0]
	b.extend(def.block, def.position+1)
	for _, use := range uses {
		b.extend(use.block, use.position+1)
	}
	for i := 1; i < len(b.touched); i++ {
		block := b.f.Blocks[b.touched[i]]
		if b.effort -= len(block.Preds); b.effort < 0 || avoid != nil && avoid.contains(b.reached[block.ID].until-1) {
			return false
		}
		for _, e := range block.Preds {
			b.extend(e.Block.ID, b.endOf(e.Block.ID))
		}
	}
	continues := func(id int32) bool {
		return id != def.block && id > 0 && int(id) < len(b.reached) &&
			b.reached[id].stamp == b.stamp && b.reached[id-1] == reach{b.stamp, b.startOf(id)}
	}
	b.found = b.found[:0]
	for _, id := range b.touched {
		if continues(id) {
			continue
		}
		start := def.position
		if id != def.block {
			start = b.startOf(id)
		}
		for continues(id + 1) {
			id++
		}
		b.found = append(b.found, segment{start, b.reached[id].until})
	}
	slices.SortFunc(b.found, func(x, y segment) int { return cmp.Compare(x.start, y.start) })
	return !avoid.overlaps(b.found)
}

func (b *Backend) extend(block, until int32) {
	if r := &b.reached[block]; r.stamp == b.stamp {
		r.until = max(r.until, until)
	} else {
		*r = reach{b.stamp, until}
		b.touched = append(b.touched, block)
	}
}
