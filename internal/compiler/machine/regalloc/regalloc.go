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

	// The state of each step, which its file describes.
	liveness
	pins
	webs
	registers
	joins
	finisher

	block    *ssa.Block // being allocated
	freq     float32    // of that block
	nextCall int        // what callAfter found last in that block, or -1
	pending  []move     // what Before and OnEdge index until finish
}

// noReg is in no set of allocatable registers.
const noReg mach.Reg = mach.MaxRegs - 1

// A value is all that the allocator knows of one ssa.Value. It is one flat record, shared by
// all the steps, because most of the allocator's time goes to reading it.
type value struct {
	urgency float32 // at the point that the current walk has reached
	score   float32 // of a phi, on entry to its block

	reg          mach.Reg // where it is now
	entryReg     mach.Reg // where the join whose edges are being resolved wants it
	wanted       mach.Reg // a register in which some instruction will need it
	class        mach.Class
	isConst      bool
	isRef        bool
	banished     bool
	inPhi        bool // it is a phi or an operand of one
	usedAtOnce   bool // an instruction uses it in the block that defines it
	arrivesDirty bool // on some edge into the current join
	spillOnce    bool // it is stored right after its definition, and nowhere else

	mark         blockMark
	defBlock     int32     // the ID of the block that defines it
	uses         uint32    // the head of a list: first in liveness.exposed, later in webs.links
	end          uint32    // of the span that the backward scan is in
	feeds        ssa.Value // the result of a tied instruction, which would best take over its register
	spillCost    float32   // the summed frequency of its spills
	entryUrgency float32   // of a phi, at the top of its block
	arrivalFreq  float32   // of the edges into the current join that have it in a register

	parent ssa.Value // towards the value that stands for its web; None there
	web              // valid if parent is None
}

// A blockMark makes a set of values for one block at no cost of clearing: a value is in the set
// if it has the block's mark. No block has the mark 0.
type blockMark int32

// markOf is the mark for the values that b uses (in uses.go) or that are live into it (in join.go).
func markOf(b *ssa.Block) blockMark { return blockMark(b.ID + 1) }

// edgeMarkOf is the mark for the values that are live into b in edge.go, where some values
// still have markOf(b). The entry block has no edges, so it needs none.
func edgeMarkOf(b *ssa.Block) blockMark { return blockMark(-b.ID) }

type block struct {
	start       uint32     // the number of its first instruction, along Order
	liveIn      mach.Range // in liveness.liveIn
	decay       float32    // the factor by which a score shrinks across the whole block
	throws      bool       // it has a call whose exceptions go to its second successor
	done        bool       // it has been allocated
	entry, exit snapshot   // entry is empty if the block inherits its registers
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
	a.Func = f
	a.pinned = a.pinned[:0]
	a.null = ssa.None
	a.reset()
	if !a.findLiveness() {
		// Start again, with references pinned.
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
		val.reg = noReg
		val.entryReg = noReg
		val.wanted = noReg
		val.home = noReg
		val.class = mach.ClassOf(inst.Type)
		val.isConst = inst.Op == ssa.Const
		val.isRef = inst.Type.IsTraced()
		if inst.Type == ssa.HostRef {
			// A compiler writer's own collector reads these stack maps, and is promised exact ones.
			a.refRoom = math.MaxInt
		}
	}
	a.blocks = container.Zeroed(a.blocks, len(f.IR.Blocks))
	a.Before = container.Sized(a.Before, len(f.Insts))
	a.Saved = 0
	a.pending = a.pending[:0]
	a.snapshots = a.snapshots[:0]
	a.links = a.links[:0]
	a.mapped = a.mapped[:0]
	a.liveIns = 0
	a.orderBlocks()
}

// orderBlocks puts the hot blocks before the cold ones, each in reverse postorder.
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
	a.block = b
	a.freq = a.Graph.Freq[b.ID]
	a.enter(b)
	a.nextCall = -1
	for i := code.Start; i < code.End; i++ {
		if i%instsPerReport == 0 {
			a.reportMemory()
		}
		start := len(a.pending)
		a.allocateInst(i)
		a.Before[i] = a.pendingSince(start)
	}
	info.exit = a.snapshot()
	info.done = true
	a.releaseAll()
}

// pendingSince returns the range of the moves that have been added since there were start.
func (a *Allocator) pendingSince(start int) mach.Range {
	return mach.Range{Start: uint32(start), End: uint32(len(a.pending))}
}
