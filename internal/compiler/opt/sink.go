package opt

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Sink moves pure arithmetic that has exactly one use down to the block of that use. There it
// can stay on wasm's operand stack, and needs no local. Nothing is moved into a loop.
//
// It needs a function without aliases. It leaves the blocks sorted.
func (o *Optimizer) Sink(f *ssa.Func) {
	o.Func = f
	o.graph.Sort(f)
	o.graph.FindLoops()
	o.useBlock = container.Zeroed(o.useBlock, len(f.Insts))
	o.pinPhiOperands()
	o.extractSinkable()
	o.insertSunk()
}

// An entry of useBlock is noBlock until a use of its value has been seen, then the block of
// that use, and unsinkable once there is a second.
const unsinkable blockRef = -1

// pinPhiOperands keeps the operands of phis in place, since they are used on an edge.
func (o *Optimizer) pinPhiOperands() {
	for _, b := range o.Blocks {
		for _, phi := range o.Phis(b) {
			for _, arg := range o.Args(phi) {
				o.useBlock[arg] = unsinkable
			}
		}
	}
}

// extractSinkable takes the instructions that can sink out of their blocks, and lists them in
// o.work in their original order. It walks backwards, so that an instruction's new block is
// known before its operands are visited, and they can follow it there.
func (o *Optimizer) extractSinkable() {
	o.work = o.work[:0]
	for _, b := range slices.Backward(o.Blocks) {
		for i, v := range slices.Backward(b.Insts) {
			home := b
			if o.canSink(v, b) {
				home = o.Blocks[o.useBlock[v].id()]
				b.Insts[i] = ssa.None
				o.work = append(o.work, v)
			}
			if o.Insts[v].Op != ssa.Phi {
				o.recordUses(v, home)
			}
		}
		b.Insts = slices.DeleteFunc(b.Insts, func(v ssa.Value) bool { return v == ssa.None })
	}
	slices.Reverse(o.work)
}

func (o *Optimizer) canSink(v ssa.Value, from *ssa.Block) bool {
	to := o.useBlock[v].id() // negative unless v has exactly one use
	if to <= from.ID {
		return false
	}
	op := o.Insts[v].Op
	pure := op.Has(ssa.Regular) && !op.Has(ssa.Traps)
	return pure && o.graph.InLoop(from.ID, o.graph.LoopOf(to))
}

func (o *Optimizer) recordUses(user ssa.Value, b *ssa.Block) {
	for _, arg := range o.Args(user) {
		if o.useBlock[arg] == noBlock {
			o.useBlock[arg] = refTo(b)
		} else {
			o.useBlock[arg] = unsinkable
		}
	}
}

// insertSunk puts the instructions of o.work at the top of the blocks that use them.
func (o *Optimizer) insertSunk() {
	slices.SortStableFunc(o.work, func(x, y ssa.Value) int { return int(o.useBlock[x] - o.useBlock[y]) })
	for rest := o.work; len(rest) > 0; {
		target := o.useBlock[rest[0]]
		count := 1
		for count < len(rest) && o.useBlock[rest[count]] == target {
			count++
		}
		b := o.Blocks[target.id()]
		top := len(o.Phis(b))
		if o.Inst(b.Insts[top]).Op == ssa.Caught {
			top++
		}
		b.Insts = slices.Insert(b.Insts, top, rest[:count]...)
		rest = rest[count:]
	}
	o.work = o.work[:0]
}
