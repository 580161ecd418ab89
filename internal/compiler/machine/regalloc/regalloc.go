// Package regalloc assigns registers and stack slots to machine code in SSA
// form. It knows no instruction set: constraints come as data from package mach.
//
// The allocator walks the blocks once, hot ones first, and keeps a register file
// as it goes. When it needs a register and none is free, it evicts the value that
// is least likely to be needed soon (liveness.go). A block with one predecessor
// inherits that block's registers; a join or a loop header chooses its own
// (join.go, loop.go), and edges get the moves that this takes (edge.go). Cold
// blocks come last, so they adapt to hot code and never the other way round.
//
// Invariants:
//   - A live value is in at most one register. If it is in none it is in its slot,
//     or it is a constant. A register is dirty if its value is not also in its slot.
//   - A phi and its operands form a web where their lives do not overlap (web.go).
//     A web has one slot and prefers one register, so most phis cost nothing.
//   - A value never changes, so one store after its definition can replace all
//     of its spills. That is done where it is estimated to be cheaper (finish.go).
//   - No reference is in a register during a call.
package regalloc

import (
	"math"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An Allocator allocates one function at a time, reusing its buffers. The zero
// Allocator is ready for use.
type Allocator struct {
	*mach.Func
	values []value
	blocks []block

	liveness
	pins
	webs
	registers
	joins
	finisher

	block    *ssa.Block // being allocated
	freq     float32    // of that block
	nextCall int        // its first call at or after some instruction already reached
	pending  []move     // what Before and OnEdge index until finish
}

// noReg is in no set of allocatable registers.
const noReg mach.Reg = mach.MaxRegs - 1

type value struct {
	// urgency says how soon the value is needed, from the point that a pass is
	// at: 0 for never, up to 1 for a chance of use in later blocks, and from
	// usedInBlock up for a use in this one.
	urgency float32
	// score is, for a phi, that chance on entry to its block.
	score float32

	reg          mach.Reg // where it is now
	entryReg     mach.Reg // where the join being handled wants it
	wanted       mach.Reg // where an instruction will need it
	class        mach.Class
	isConst      bool
	isRef        bool
	banished     bool // see livein.go
	inPhi        bool // it is a phi or an operand of one
	usedAtOnce   bool // in the block that defines it
	arrivesDirty bool // at a join: on some edge
	spillOnce    bool // it is stored right after its definition

	stamp        int32     // for passes that visit blocks: the last one's ID plus one
	defBlock     int32     // ID
	uses         uint32    // a list in liveness.exposed, then in webs.links
	end          uint32    // of the span that the backward scan is in
	feeds        ssa.Value // the result that would best take over its register
	spillCost    float32
	entryUrgency float32 // of a phi
	held         float32 // at a join: the frequency of the edges that have it in a register

	parent ssa.Value // towards the value that stands for its web; None there
	web
}

type block struct {
	start       uint32 // the position of its first instruction, along Order
	liveIn      mach.Range
	decay       float32 // of a score, across the whole block
	throws      bool
	done        bool
	entry, exit snapshot
}

// A move is a mach.Move whose slots are still named by their webs.
type move struct {
	from, to mach.Loc
	value    ssa.Value
	spill    bool // from a register to the value's own slot
	parallel bool // it happens at once with its neighbours that are
}

// Allocate fills in f's operands and its Allocation.
func (a *Allocator) Allocate(f *mach.Func) {
	a.Func, a.pinned, a.null = f, a.pinned[:0], ssa.None
	if a.reset(); !a.findLiveness() {
		a.null = f.IR.Zero(ssa.Ref)
		a.reset()
		a.findLiveness()
	}
	a.buildWebs()
	for _, b := range a.Order {
		f.IR.Meter.Poll()
		a.allocateBlock(b)
	}
	a.resolveEdges()
	a.finish()
}

func (a *Allocator) reset() {
	f := a.Func
	a.refRoom, _ = liveInBudget(len(f.Insts))
	a.values = container.Zeroed(a.values, len(f.IR.Insts))
	for v := range a.values {
		inst, val := &f.IR.Insts[v], &a.values[v]
		val.reg, val.entryReg, val.wanted, val.home = noReg, noReg, noReg, noReg
		val.class, val.isConst, val.isRef = mach.ClassOf(inst.Type), inst.Op == ssa.Const, inst.Type.IsTraced()
		if inst.Type == ssa.HostRef { // its stack maps go to others, who expect exact ones
			a.refRoom = math.MaxInt
		}
	}
	a.blocks = container.Zeroed(a.blocks, len(f.IR.Blocks))
	a.Before = container.Sized(a.Before, len(f.Insts))
	a.pending, a.snapshots, a.Saved = a.pending[:0], a.snapshots[:0], 0
	a.links, a.mapped, a.liveIns = a.links[:0], a.mapped[:0], 0
	a.orderBlocks()
}

func (a *Allocator) orderBlocks() {
	a.Order = a.Order[:0]
	for _, cold := range [...]bool{false, true} {
		for _, b := range a.IR.Blocks {
			if a.Graph.Cold[b.ID] == cold {
				a.Order = append(a.Order, b)
			}
		}
	}
}

func (a *Allocator) allocateBlock(b *ssa.Block) {
	info, code := &a.blocks[b.ID], a.Code[b.ID]
	a.block, a.freq = b, a.Graph.Freq[b.ID]
	a.enter(b)
	a.nextCall = -1
	for i := code.Start; i < code.End; i++ {
		if i%64 == 0 {
			a.weigh()
		}
		start := len(a.pending)
		a.allocateInst(i)
		a.Before[i] = mach.Range{Start: uint32(start), End: uint32(len(a.pending))}
	}
	info.exit, info.done = a.snapshot(), true
	a.releaseAll()
}
