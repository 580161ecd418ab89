package opt

import (
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
)

// These passes only shorten wasm code. Each needs a function without aliases.

// FoldProvenOffsets moves a constant from a 32-bit address into the offset where
// an earlier access has shown that the sum does not wrap.
func (o *Optimizer) FoldProvenOffsets(f *ir.Func) {
	o.Func = f
	o.graph.Sort(f)
	o.graph.FindDominators()
	o.extents.Reset(f, &o.graph)
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			if inst := f.Inst(v); inst.Op.IsPlainAccess() && f.TypeOf(inst.Args[0]) == ir.I32 && inst.Imm <= math.MaxInt32 {
				o.extents.FoldSum(inst, b)
				o.extents.Prove(inst, b)
			}
		}
	}
}

// DropOverwrittenGlobals removes a global.set that another follows, with nothing
// in between that could read the global or trap.
func (o *Optimizer) DropOverwrittenGlobals(f *ir.Func) {
	for _, b := range f.Blocks {
		var previous ir.Value
		for _, v := range b.Insts {
			switch inst := f.Inst(v); {
			case inst.Op == ir.GlobalSet:
				if previous != ir.None && f.Inst(previous).Aux == inst.Aux {
					f.Replace(previous, f.Inst(previous).Args[0])
				}
				previous = v
			case inst.Op.Has(ir.Reads | ir.Writes | ir.Traps):
				previous = ir.None
			}
		}
	}
	f.DropAliases()
}

// Sink moves pure arithmetic that has one use to the block of that use, where it
// needs no local. It moves nothing into a loop.
func (o *Optimizer) Sink(f *ir.Func) {
	o.Func = f
	o.graph.Sort(f)
	o.graph.FindLoops()
	const unused, shared = 0, -1
	o.users = container.Zeroed(o.users, len(f.Insts)) // the one block that uses a value, from 1
	use := func(v ir.Value, b *ir.Block) {
		if o.users[v] == unused {
			o.users[v] = b.ID + 1
		} else {
			o.users[v] = shared
		}
	}
	for _, b := range f.Blocks {
		for _, phi := range f.Phis(b) {
			for _, arg := range f.Args(phi) {
				o.users[arg] = shared
			}
		}
	}
	// Users come before what they use, and so take their operands along.
	o.work = o.work[:0]
	for _, b := range slices.Backward(f.Blocks) {
		for i, v := range slices.Backward(b.Insts) {
			home, op := b, f.Inst(v).Op
			if to := o.users[v] - 1; to > b.ID && op.Has(ir.Regular) && !op.Has(ir.Traps) && o.graph.InLoop(b.ID, o.graph.LoopOf(to)) {
				home, b.Insts[i], o.work = f.Blocks[to], ir.None, append(o.work, v)
			}
			if op != ir.Phi {
				for _, arg := range f.Args(v) {
					use(arg, home)
				}
			}
		}
		b.Insts = slices.DeleteFunc(b.Insts, func(v ir.Value) bool { return v == ir.None })
	}
	slices.Reverse(o.work)
	slices.SortStableFunc(o.work, func(x, y ir.Value) int { return int(o.users[x] - o.users[y]) })
	for rest := o.work; len(rest) > 0; {
		n := 1
		for n < len(rest) && o.users[rest[n]] == o.users[rest[0]] {
			n++
		}
		b := f.Blocks[o.users[rest[0]]-1]
		first := len(f.Phis(b))
		if f.Inst(b.Insts[first]).Op == ir.Caught {
			first++
		}
		b.Insts, rest = slices.Insert(b.Insts, first, rest[:n]...), rest[n:]
	}
	o.work = o.work[:0]
}
