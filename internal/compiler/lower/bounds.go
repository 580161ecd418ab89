package lower

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// Checked code cannot let an access fault. Nearly all accesses are to an ordinary memory 0.
// Lowering leaves those without checks, so that the optimizer can forward and hoist them, and
// this pass adds the checks afterwards.
//
// The end of an access is its offset plus its size. An access needs no check if it ends within
// the memory's minimum size, or within what a dominating check of the same address has proved,
// since a memory never shrinks.
//
// A run is a stretch of a block with no side effect and no trap but for bounds. Within one, it
// cannot be observed which access traps. So a later access to the same address needs no check of
// its own: it raises the end in the earlier check.
//
// The address is also masked, so that an access which is only predicted to pass its check stays
// within the memory's reservation. The mask does not wait for the comparison. Unguarded code has
// no reservation to stay within, and so no mask.

// A check is the latest bounds check of an address.
type check struct {
	withEnd ssa.Value // the instruction whose second operand is the end that is checked
	run     uint32
}

// bounds is the state of CheckBounds.
type bounds struct {
	extents cfg.Extents
	checks  []check // by address
	run     uint32  // numbers the current run; the zero check belongs to none
}

// CheckBounds guards the accesses that lowering has left without checks. It needs a function
// without aliases, and leaves none, with the blocks sorted.
func (l *Lowerer) CheckBounds(m *Module, f *ssa.Func) {
	if len(m.MemoryTypes) == 0 || !m.isOrdinary(0) {
		return
	}
	l.Start(f)
	l.module = m
	l.graph.Sort(f)
	l.graph.FindDominators()
	l.graph.FindLoops()
	l.extents.Reset(f, &l.graph)
	l.checks = container.Zeroed(l.checks, len(f.Insts))
	for _, b := range f.Blocks {
		l.guardBlock(b)
	}
	l.Finish()
}

func (l *Lowerer) guardBlock(b *ssa.Block) {
	l.run++
	for _, v := range l.Open(b) {
		l.Weigh()
		inst := *l.Inst(v)
		if l.lacksCheck(&inst) {
			l.Pos = inst.Pos
			l.guard(&inst)
			*l.Inst(v) = inst
		}
		l.Keep(v)
		isLoad := inst.Op == ssa.Load || inst.Op == ssa.LoadS
		if !isLoad && inst.IsKept() {
			l.run++
		}
	}
	l.Close()
}

// lacksCheck reports whether inst is an access that lowering has left to this pass. Those that
// it has checked itself have 64-bit addresses.
func (l *Lowerer) lacksCheck(inst *ssa.Inst) bool {
	if inst.Op.Class() != ssa.ClassAccess {
		return false
	}
	return inst.Space() == ssa.FirstMemory && l.TypeOf(inst.Args[0]) == ssa.I32
}

// guard emits what must precede an access, and rewrites its address.
func (l *Lowerer) guard(access *ssa.Inst) {
	l.extents.FoldSum(access, l.Block)
	address := access.Args[0]
	end := access.Imm + uint64(access.Shape.Size())
	if l.UpperBound(address)+end <= l.module.MinLength() {
		return
	}
	unproven := l.extents.Prove(access, l.Block)
	if unproven {
		l.require(address, end)
	}
	if l.module.layout.Unguarded {
		access.Args[0] = l.wide(address)
		return
	}
	if end > layout.MemoryGuard {
		// The offset could lead from the masked address to beyond the guard, so mask the sum.
		address = l.BinaryConst(ssa.Add, l.wide(address), access.Imm)
		access.Imm = 0
	}
	address = l.wide(address)
	access.Args[0] = l.Binary(ssa.And, address, l.fixed(ssa.I64, layout.MemoryMask))
}

// require makes the current run trap unless end bytes from address on are in the memory.
func (l *Lowerer) require(address ssa.Value, end uint64) {
	latest := &l.checks[address]
	if latest.run == l.run {
		raised := l.Const(ssa.I64, end)
		l.Inst(latest.withEnd).Args[1] = raised
		return
	}
	latest.withEnd = l.emitCheck(l.wide(address), end)
	latest.run = l.run
}

// maxSharedEnd bounds the ends that many checks have in common: those of accesses without an offset.
const maxSharedEnd = 16

// emitCheck emits a new check, and returns the instruction that has end as its second operand.
func (l *Lowerer) emitCheck(address ssa.Value, end uint64) ssa.Value {
	loop := l.graph.LoopOf(l.Block.ID)
	inInnerLoop := loop != cfg.NoLoop && l.graph.Loops[loop].Innermost
	if inInnerLoop && end <= maxSharedEnd && l.Inst(address).Op != ssa.Const {
		// The last valid address can be hoisted and shared, which leaves only a comparison in the
		// loop. It is negative if the memory is empty, so the comparison is signed.
		last := l.BinaryConst(ssa.Sub, l.memoryLength(0), end)
		l.TrapIf(l.Binary(ssa.GtS, address, last), trap.MemoryOutOfBounds)
		return last
	}
	sum := l.BinaryConst(ssa.Add, address, end)
	l.TrapIf(l.Binary(ssa.GtU, sum, l.memoryLength(0)), trap.MemoryOutOfBounds)
	return sum
}
