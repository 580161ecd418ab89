package regalloc

import (
	"math"

	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
)

// Liveness costs the number of blocks times the values live in each. Where that is
// out of proportion to a function's size, the values that span many blocks are
// banished: each is stored once, in a slot that it keeps throughout, and is in a
// register only between its uses within a block. References are banished only all
// together: see pinned.go.

// liveInBudget returns how many edges the values of a function with that many instructions
// may live across in all, and over how many blocks each may live if it is more.
// Tests lower it.
var liveInBudget = func(insts int) (total, each int) { return 1<<20 + 100*insts, 256 }

// isTracked reports whether live-in sets list the value.
func (v *value) isTracked() bool { return !v.isConst && !v.banished }

// findLiveIns gives each block the values that are live on entry to it. It walks
// twice, to count and then to fill, so that the sets take no more room than they need.
// It reports false if references take too much.
func (a *Allocator) findLiveIns() bool {
	total, each := liveInBudget(len(a.Insts))
	if !a.countLiveIns(total, math.MaxInt) && !a.countLiveIns(math.MaxInt, each) {
		return false
	}
	next := uint32(0)
	for i := range a.blocks {
		r := &a.blocks[i].liveIn
		r.Start, r.End, next = next, next, next+r.End
	}
	a.liveIn = container.Sized(a.liveIn, int(next))
	clear(a.marks)
	for i := range a.values {
		val := &a.values[i]
		if val.uses != 0 && !val.banished {
			a.walkBack(ir.Value(i), math.MaxInt)
			for _, e := range a.found {
				r := &a.blocks[e.block].liveIn
				a.liveIn[r.End] = liveValue{value: ir.Value(i), score: e.score, used: e.score != 0}
				r.End++
			}
		}
		val.stamp, val.uses = 0, 0
	}
	return true
}

// countLiveIns puts the size of each block's set in the end of its range, and reports
// whether values cross at most total edges. It banishes those in more than each blocks.
func (a *Allocator) countLiveIns(total, each int) bool {
	a.marks = container.Zeroed(a.marks, len(a.blocks))
	for i := range a.blocks {
		a.blocks[i].liveIn.End = 0
	}
	for i := range a.values {
		val, limit := &a.values[i], each
		if val.uses == 0 || val.banished {
			continue
		}
		if val.isRef {
			limit = math.MaxInt
		}
		if val.banished = !a.walkBack(ir.Value(i), limit); val.banished {
			continue
		}
		edges := 0
		for _, e := range a.found {
			a.blocks[e.block].liveIn.End++
			edges += len(a.IR.Blocks[e.block].Preds)
		}
		if limit > each {
			a.refRoom -= edges
		}
		if total -= edges; total < 0 || a.refRoom < 0 {
			return false
		}
	}
	return true
}

// walkBack lists in a.found the blocks between the uses of v and its definition, and reports
// whether there are at most limit.
func (a *Allocator) walkBack(v ir.Value, limit int) bool {
	val := &a.values[v]
	a.found, a.marks[val.defBlock] = a.found[:0], v
	for use := val.uses; use != 0; use = a.exposed[use].next {
		a.markLiveIn(v, a.exposed[use].block, a.exposed[use].score)
	}
	for next := 0; next < len(a.found); next++ {
		preds := a.IR.Blocks[a.found[next].block].Preds
		if len(a.found) > limit || len(preds) > limit {
			return false
		}
		for _, e := range preds {
			if a.marks[e.Block.ID] != v {
				a.markLiveIn(v, e.Block.ID, 0)
			}
		}
	}
	return true
}

func (a *Allocator) markLiveIn(v ir.Value, block int32, score float32) {
	a.marks[block] = v
	a.found = append(a.found, exposure{block: block, score: score})
}
