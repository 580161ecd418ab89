package regalloc

import (
	"cmp"
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

type finisher struct {
	byStart, byEnd []ssa.Value
	freeSlots      [2][]uint32 // of 8 and of 16 bytes
	batch          []mach.Move
	sequencer      sequencer
}

// finish decides where values are spilled, gives webs their slots, and writes out
// the moves in their final form.
func (a *Allocator) finish() {
	a.byStart = a.byStart[:0]
	for v := range a.values {
		val := &a.values[v]
		val.spillOnce = val.spillCost >= a.Graph.Freq[val.defBlock]
		if val.banished {
			val.spillOnce, val.hasSlot, val.hull = true, true, span{0, math.MaxUint32}
		}
		if val.hasSlot {
			a.byStart = append(a.byStart, ssa.Value(v))
		}
	}
	a.assignSlots()
	a.sequencer.reset(a.Func)
	a.Moves = a.Moves[:0]
	for _, b := range a.Order {
		a.finishBlock(b)
	}
	for i, r := range a.OnEdge {
		a.OnEdge[i] = a.writeMoves(len(a.Moves), r)
	}
	a.RefSlots, a.Pinned = a.RefSlots[:0], a.null != ssa.None
	for _, v := range a.mapped {
		a.RefSlots = append(a.RefSlots, a.final(a.slotOf(v)))
	}
}

// assignSlots lets webs share a slot if one ends before the other starts.
func (a *Allocator) assignSlots() {
	a.byEnd = append(a.byEnd[:0], a.byStart...)
	slices.SortFunc(a.byStart, func(x, y ssa.Value) int { return cmp.Compare(a.values[x].hull.start, a.values[y].hull.start) })
	slices.SortFunc(a.byEnd, func(x, y ssa.Value) int { return cmp.Compare(a.values[x].hull.end, a.values[y].hull.end) })
	a.SlotBytes, a.freeSlots = 0, [...][]uint32{a.freeSlots[0][:0], a.freeSlots[1][:0]}
	freeList := func(v ssa.Value) *[]uint32 { return &a.freeSlots[mach.SlotSize(a.IR.TypeOf(v))/16] }
	ending := a.byEnd
	for _, v := range a.byStart {
		w := &a.values[v].web
		for ; a.values[ending[0]].hull.end <= w.hull.start; ending = ending[1:] {
			free := freeList(ending[0])
			*free = append(*free, a.values[ending[0]].slot)
		}
		if free := freeList(v); len(*free) > 0 {
			w.slot = container.Pop(free)
		} else {
			w.slot = a.SlotBytes
			a.SlotBytes += mach.SlotSize(a.IR.TypeOf(v))
		}
	}
}

// final replaces the web that names a slot with its offset.
func (a *Allocator) final(loc mach.Loc) mach.Loc {
	if loc.Kind() == mach.Slot {
		return mach.At(mach.Slot, a.values[loc.Index()].slot)
	}
	return loc
}

func (a *Allocator) finishBlock(b *ssa.Block) {
	start := len(a.Moves)
	entry := a.blocks[b.ID].entry
	holders := a.snapshots[entry.holders:]
	for r := range entry.occupied.All {
		if v := holders[0]; a.values[v].defBlock == b.ID {
			a.spillAtDef(v, r.Loc())
		}
		holders = holders[1:]
	}
	for i := a.Code[b.ID].Start; i < a.Code[b.ID].End; i++ {
		a.Before[i] = a.writeMoves(start, a.Before[i])
		if start = len(a.Moves); b.ID == 0 && i == a.Code[0].Start {
			a.clearPinned()
		}
		operands := a.OperandsOf(&a.Insts[i])
		for j := range operands {
			if op := &operands[j]; op.Role != mach.Use {
				a.spillAtDef(op.Value, op.Loc)
			} else {
				op.Loc = a.final(op.Loc)
			}
		}
	}
}

func (a *Allocator) spillAtDef(v ssa.Value, from mach.Loc) {
	if a.values[v].spillOnce {
		a.Moves = append(a.Moves, mach.Move{From: from, To: a.final(a.slotOf(v)), Type: a.IR.TypeOf(v)})
	}
}

// writeMoves appends the given pending moves, and returns all from start on.
func (a *Allocator) writeMoves(start int, pending mach.Range) mach.Range {
	for _, m := range a.pending[pending.Start:pending.End] {
		if m.spill && a.values[m.value].spillOnce {
			continue
		}
		done := mach.Move{From: a.final(m.from), To: a.final(m.to), Type: a.IR.TypeOf(m.value)}
		if m.parallel {
			a.batch = append(a.batch, done)
			continue
		}
		a.flushBatch()
		a.Moves = append(a.Moves, done)
	}
	a.flushBatch()
	return mach.Range{Start: uint32(start), End: uint32(len(a.Moves))}
}

func (a *Allocator) flushBatch() {
	if len(a.batch) > 0 {
		a.sequencer.sequence(a.batch)
		a.batch = a.batch[:0]
	}
}
