package lower

import (
	"math"

	"github.com/tamarack/tamarack/internal/cfg"
	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/trap"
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

// An extent is what is known of an address.
type extent struct {
	// In the blocks that block dominates, the bytes up to end after it are in the memory.
	block int32
	end   uint64
	// check holds the end that its latest check compares, which may grow during run.
	check ir.Value
	run   uint32
}

type bounds struct {
	extents []extent // by value
	// A run ends with its block, or at any effect but a trap for bounds.
	run uint32
}

// CheckBounds guards the accesses that lowering has left bare. f must hold no aliases.
func (l *Lowerer) CheckBounds(m *Module, f *ir.Func) {
	if len(m.MemoryTypes) == 0 || !m.isOrdinary(0) {
		return
	}
	l.Func, l.module = f, m
	l.graph.Sort(f)
	l.graph.FindDominators()
	l.graph.FindLoops()
	l.extents = container.Zeroed(l.extents, len(f.Insts))
	for _, b := range f.Blocks {
		l.Block, l.run = b, l.run+1
		l.input, b.Insts = append(l.input[:0], b.Insts...), b.Insts[:0]
		for _, v := range l.input {
			inst := *f.Inst(v)
			if inst.Op >= ir.Load && inst.Op <= ir.AtomicCmpxchg && inst.Aux == 0 && f.TypeOf(inst.Args[0]) == ir.I32 {
				l.Pos = inst.Pos
				l.guard(&inst)
				*f.Inst(v) = inst
			}
			if l.keep(v); inst.IsKept() && inst.Op != ir.Load && inst.Op != ir.LoadS {
				l.run++
			}
		}
	}
}

func (l *Lowerer) guard(access *ir.Inst) {
	l.foldProvenSum(access)
	address, end := access.Args[0], access.Imm+uint64(access.Shape.Size())
	if l.UpperBound(address)+end <= l.module.MemoryTypes[0].Min<<16 {
		return
	}
	known := &l.extents[address]
	if end > l.proven(address) {
		if known.run == l.run {
			wider := l.Const(ir.I64, end)
			l.Inst(known.check).Args[1] = wider
		} else {
			known.check, known.run = l.check(l.wide(address), end), l.run
		}
		known.block, known.end = l.Block.ID, end
	}
	if end > layout.MemoryGuard {
		address, access.Imm = l.BinaryConst(ir.Add, l.wide(address), access.Imm), 0
	}
	access.Args[0] = l.Binary(ir.And, l.wide(address), l.fixed(ir.I64, layout.MemoryMask))
}

// check traps unless end bytes from address on are in the memory. It returns the
// instruction that has end as its second operand.
func (l *Lowerer) check(address ir.Value, end uint64) ir.Value {
	loop := l.graph.LoopOf(l.Block.ID)
	if end <= maxSharedEnd && l.Inst(address).Op != ir.Const && loop != cfg.NoLoop && l.graph.Loops[loop].Innermost {
		last := l.BinaryConst(ir.Sub, l.memoryLength(0), end)
		l.TrapIf(l.Binary(ir.GtS, address, last), trap.MemoryOutOfBounds)
		return last
	}
	sum := l.BinaryConst(ir.Add, address, end)
	l.TrapIf(l.Binary(ir.GtU, sum, l.memoryLength(0)), trap.MemoryOutOfBounds)
	return sum
}

// maxSharedEnd bounds the ends that many addresses have, those of accesses without an
// offset. In an inner loop, the last address at which each fits is computed beforehand.
const maxSharedEnd = 16

// proven returns how many bytes from an address on are known to be in the memory.
func (l *Lowerer) proven(address ir.Value) uint64 {
	if known := &l.extents[address]; l.graph.Dominates(known.block, l.Block.ID) {
		return known.end
	}
	return 0
}

// foldProvenSum moves a constant into the offset if a check has shown that it does not wrap.
func (l *Lowerer) foldProvenSum(access *ir.Inst) {
	if sum := l.Inst(access.Args[0]); sum.Op == ir.Add {
		if c, ok := l.Scalar(sum.Args[1]); ok && c < l.proven(sum.Args[0]) && access.Imm+c <= math.MaxInt32 {
			access.Args[0], access.Imm = sum.Args[0], access.Imm+c
		}
	}
}
