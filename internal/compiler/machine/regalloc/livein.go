package regalloc

import (
	"math"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Liveness costs the number of blocks times the values live in each. Where that is
// out of proportion to a function's size, the values that span many blocks are
// banished: each is stored once, in a slot that it keeps throughout, and is in a
// register only between its uses within a block. References are banished only all
// together: see pinned.go.

// liveInBudget returns how many edges the values of a function with that many instructions
// may live across in all, and over how many blocks each may live if it is more.
// Tests lower it.
var liveInBudget = func(insts int) (maxEdges, maxBlocks int) { return min(1<<20+100*insts, 1<<24), 256 }

// maxRemembered bounds what counting keeps, so that filling need not find it again. Tests lower it.
var maxRemembered = 1 << 17

// isTracked reports whether live-in sets list the value.
func (v *value) isTracked() bool { return !v.isConst && !v.banished }

// A liveAt is a value that is live on entry to a block, with its score if the block uses it.
type liveAt struct {
	value ssa.Value
	block int32
	score float32
}

// findLiveIns gives each block the values that are live on entry to it. It counts before
// it fills, so that the sets take no more room than they need; in a large function that
// means walking twice. It reports false if references take too much.
func (a *Allocator) findLiveIns() bool {
	maxEdges, maxBlocks := liveInBudget(len(a.Insts))
	fits := a.countLiveIns(maxEdges, math.MaxInt)
	if !fits {
		fits = a.countLiveIns(math.MaxInt, maxBlocks) // which banishes
	}
	if !fits {
		return false
	}
	next := uint32(0)
	for i := range a.blocks {
		r := &a.blocks[i].liveIn
		size := r.End
		*r = mach.Range{Start: next, End: next} // empty until it is filled
		next += size
	}
	a.liveIns = int(next)
	a.reportMemory()
	a.liveIn = container.Sized(a.liveIn, a.liveIns)
	a.fillLiveIns()
	clear(a.marks)
	for i := range a.values {
		val := &a.values[i]
		if i >= a.firstUncached && val.uses != 0 && !val.banished {
			a.walkBack(ssa.Value(i), math.MaxInt)
			a.fillLiveIns()
		}
		val.mark = 0
		val.uses = 0
	}
	return true
}

// fillLiveIns moves what has been found to the blocks' sets.
func (a *Allocator) fillLiveIns() {
	for _, e := range a.found {
		r := &a.blocks[e.block].liveIn
		a.liveIn[r.End] = liveValue{value: e.value, score: e.score, used: e.score != 0}
		r.End++
	}
	a.found = a.found[:0]
}

// countLiveIns puts the size of each block's set in the end of its range, and reports
// whether values cross at most maxEdges. It banishes those that are live in more than
// maxBlocks, or in a block with more predecessors than that.
func (a *Allocator) countLiveIns(maxEdges, maxBlocks int) bool {
	a.marks = container.Zeroed(a.marks, len(a.blocks))
	a.found = a.found[:0]
	a.firstUncached = len(a.values)
	for i := range a.blocks {
		a.blocks[i].liveIn.End = 0
	}
	for i := range a.values {
		val := &a.values[i]
		if val.uses == 0 || val.banished {
			continue
		}
		limit := maxBlocks
		exempt := val.isRef && maxBlocks != math.MaxInt // It counts against refRoom instead.
		if exempt {
			limit = math.MaxInt
		}
		earlier := len(a.found)
		withinLimit := a.walkBack(ssa.Value(i), limit)
		if !withinLimit {
			val.banished = true
			a.found = a.found[:earlier]
			continue
		}
		edges := 0
		for _, e := range a.found[earlier:] {
			a.blocks[e.block].liveIn.End++
			edges += len(a.IR.Blocks[e.block].Preds)
		}
		if len(a.found) > maxRemembered || a.firstUncached < i {
			a.found = a.found[:earlier]
			a.firstUncached = min(a.firstUncached, i)
		}
		if exempt {
			a.refRoom -= edges
		}
		maxEdges -= edges
		if maxEdges < 0 || a.refRoom < 0 {
			return false
		}
	}
	return true
}

// walkBack adds to a.found the blocks between the uses of v and its definition, and reports
// whether there are at most limit.
func (a *Allocator) walkBack(v ssa.Value, limit int) bool {
	val := &a.values[v]
	container.Double(&a.found)
	first := len(a.found)
	a.marks[val.defBlock] = v // The walk stops there.
	for use := val.uses; use != 0; use = a.exposed[use].next {
		a.markLiveIn(v, a.exposed[use].block, a.exposed[use].score)
	}
	for next := first; next < len(a.found); next++ {
		preds := a.IR.Blocks[a.found[next].block].Preds
		if len(a.found)-first > limit || len(preds) > limit {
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

func (a *Allocator) markLiveIn(v ssa.Value, block int32, score float32) {
	a.marks[block] = v
	a.found = append(a.found, liveAt{v, block, score})
}
