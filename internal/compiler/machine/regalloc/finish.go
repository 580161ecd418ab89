package regalloc

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

type finisher struct {
	byStart, byEnd []ssa.Value // the webs that have a slot, by where their lives start and end
	freeSlots      [4][]uint32 // of 8, 16, 32 and 64 bytes
	batch          []mach.Move // the parallel move that is being collected
	sequencer      sequencer
}

// finish decides where values are spilled, gives webs their slots, and writes out
// the moves in their final form.
func (a *Allocator) finish() {
	a.byStart = a.byStart[:0]
	for v := range a.values {
		val := &a.values[v]
		// One store at the definition, if that runs no more often than the spills would.
		val.spillOnce = val.spillCost >= a.Graph.Freq[val.defBlock]
		if val.banished {
			val.spillOnce = true
			val.hasSlot = true
			val.hull = span{0, math.MaxUint32}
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
	a.Pinned = a.pinsRefs()
	a.RefSlots = a.RefSlots[:0]
	for _, v := range a.mapped {
		a.RefSlots = append(a.RefSlots, a.final(a.slotOf(v)))
	}
}

// assignSlots lets webs share a slot if one ends before the other starts.
func (a *Allocator) assignSlots() {
	a.byEnd = append(a.byEnd[:0], a.byStart...)
	slices.SortFunc(a.byStart, func(x, y ssa.Value) int {
		return cmp.Compare(a.values[x].hull.start, a.values[y].hull.start)
	})
	slices.SortFunc(a.byEnd, func(x, y ssa.Value) int {
		return cmp.Compare(a.values[x].hull.end, a.values[y].hull.end)
	})
	a.SlotBytes = 0
	for size := range a.freeSlots {
		a.freeSlots[size] = a.freeSlots[size][:0]
	}
	ending := a.byEnd // never empty below, since no web ends before it starts
	for _, v := range a.byStart {
		w := &a.values[v].web
		for a.values[ending[0]].hull.end <= w.hull.start {
			free := a.freeSlotsFor(ending[0])
			*free = append(*free, a.values[ending[0]].slot)
			ending = ending[1:]
		}
		free := a.freeSlotsFor(v)
		if len(*free) > 0 {
			w.slot = container.Pop(free)
		} else {
			w.slot = a.SlotBytes
			a.SlotBytes += mach.SlotSize(a.IR.TypeOf(v))
		}
	}
}

func (a *Allocator) freeSlotsFor(v ssa.Value) *[]uint32 {
	return &a.freeSlots[bits.Len32(mach.SlotSize(a.IR.TypeOf(v))/16)]
}

// final replaces the web that names a slot with its offset.
func (a *Allocator) final(loc mach.Loc) mach.Loc {
	if loc.Kind() == mach.Slot {
		return mach.At(mach.Slot, a.values[loc.Index()].slot)
	}
	return loc
}

// finishBlock writes the moves before each of b's instructions. The store of a result becomes
// the first move before the next instruction, and that of a phi before the block's first.
func (a *Allocator) finishBlock(b *ssa.Block) {
	start := len(a.Moves)
	entry := a.blocks[b.ID].entry
	holders := a.snapshots[entry.holders:]
	for r := range entry.occupied.All {
		v := holders[0]
		holders = holders[1:]
		if a.values[v].defBlock == b.ID {
			a.spillAtDef(v, r.Loc())
		}
	}
	code := a.Code[b.ID]
	for i := code.Start; i < code.End; i++ {
		a.Before[i] = a.writeMoves(start, a.Before[i])
		start = len(a.Moves)
		if b.ID == 0 && i == code.Start {
			a.clearPinned()
		}
		operands := a.OperandsOf(&a.Insts[i])
		for j := range operands {
			op := &operands[j]
			if op.Role == mach.Use {
				op.Loc = a.final(op.Loc)
			} else {
				a.spillAtDef(op.Value, op.Loc)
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

// flushBatch appends the parallel move that has been collected, as a sequence.
func (a *Allocator) flushBatch() {
	if len(a.batch) > 0 {
		a.sequencer.sequence(a.batch)
		a.batch = a.batch[:0]
	}
}
