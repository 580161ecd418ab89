package lower

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// Checked code cannot let an access fault. Those to a 32-bit memory 0 are nearly all, so
// they stay bare while the optimizer forwards and hoists them, and get their checks here.
//
// An access needs none if it ends below the memory's minimum, or below where an earlier
// check of the same address has shown the memory to reach: that never shrinks. One check
// covers all the accesses from an address up to the next effect.
//
// The address is also masked, so that an access which is only predicted to pass its
// check stays within the memory's reservation. The mask does not wait for the comparison.

// A check is the latest one of an address. Its limit holds the end that it compares, which
// may grow during its run.
type check struct {
	limit ssa.Value
	run   uint32
}

type bounds struct {
	extents cfg.Extents
	checks  []check // by address
	// A run ends with its block, or at any effect but a trap for bounds.
	run uint32
}

// CheckBounds guards the accesses that lowering has left bare. f must hold no aliases.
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
		l.run++
		for _, v := range l.Open(b) {
			f.Weigh()
			inst := *f.Inst(v)
			if inst.Op.Class() == ssa.ClassAccess && inst.Space() == ssa.FirstMemory && f.TypeOf(inst.Args[0]) == ssa.I32 {
				l.Pos = inst.Pos
				l.guard(&inst)
				*f.Inst(v) = inst
			}
			if l.Keep(v); inst.IsKept() && inst.Op != ssa.Load && inst.Op != ssa.LoadS {
				l.run++
			}
		}
		l.Close()
	}
	l.Finish()
}

func (l *Lowerer) guard(access *ssa.Inst) {
	l.extents.FoldSum(access, l.Block)
	address, end := access.Args[0], access.Imm+uint64(access.Shape.Size())
	if l.UpperBound(address)+end <= l.module.MemoryTypes[0].Min<<16 {
		return
	}
	if l.extents.Prove(access, l.Block) {
		if latest := &l.checks[address]; latest.run == l.run {
			wider := l.Const(ssa.I64, end)
			l.Inst(latest.limit).Args[1] = wider
		} else {
			*latest = check{l.check(l.wide(address), end), l.run}
		}
	}
	if end > layout.MemoryGuard {
		address, access.Imm = l.BinaryConst(ssa.Add, l.wide(address), access.Imm), 0
	}
	access.Args[0] = l.Binary(ssa.And, l.wide(address), l.fixed(ssa.I64, layout.MemoryMask))
}

// check traps unless end bytes from address on are in the memory. It returns the
// instruction that has end as its second operand.
func (l *Lowerer) check(address ssa.Value, end uint64) ssa.Value {
	loop := l.graph.LoopOf(l.Block.ID)
	if end <= maxSharedEnd && l.Inst(address).Op != ssa.Const && loop != cfg.NoLoop && l.graph.Loops[loop].Innermost {
		last := l.BinaryConst(ssa.Sub, l.memoryLength(0), end)
		l.TrapIf(l.Binary(ssa.GtS, address, last), trap.MemoryOutOfBounds)
		return last
	}
	sum := l.BinaryConst(ssa.Add, address, end)
	l.TrapIf(l.Binary(ssa.GtU, sum, l.memoryLength(0)), trap.MemoryOutOfBounds)
	return sum
}

// maxSharedEnd bounds the ends that many addresses have, those of accesses without an
// offset. In an inner loop, the last address at which each fits is computed beforehand.
const maxSharedEnd = 16
