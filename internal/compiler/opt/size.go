package opt

import (
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// These passes only shorten wasm code. Each needs a function without aliases.

// FoldProvenOffsets moves a constant from a 32-bit address into the offset where
// an earlier access has shown that the sum does not wrap.
func (o *Optimizer) FoldProvenOffsets(f *ssa.Func) {
	o.Func = f
	o.graph.Sort(f)
	o.graph.FindDominators()
	o.extents.Reset(f, &o.graph)
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			if inst := f.Inst(v); inst.Op.IsPlainAccess() && f.TypeOf(inst.Args[0]) == ssa.I32 && inst.Imm <= math.MaxInt32 {
				o.extents.FoldSum(inst, b)
				o.extents.Prove(inst, b)
			}
		}
	}
}

// DropOverwrittenGlobals removes a global.set that another follows, with nothing
// in between that could read the global or trap.
func (o *Optimizer) DropOverwrittenGlobals(f *ssa.Func) {
	for _, b := range f.Blocks {
		var previous ssa.Value
		for _, v := range b.Insts {
			switch inst := f.Inst(v); {
			case inst.Op == ssa.GlobalSet:
				if previous != ssa.None && f.Inst(previous).Aux == inst.Aux {
					f.Replace(previous, f.Inst(previous).Args[0])
				}
				previous = v
			case inst.Op.Has(ssa.Reads | ssa.Writes | ssa.Traps):
				previous = ssa.None
			}
		}
	}
	f.DropAliases()
}

// Sink moves pure arithmetic that has one use to the block of that use, where it
// needs no local. It moves nothing into a loop.
func (o *Optimizer) Sink(f *ssa.Func) {
	o.Func = f
	o.graph.Sort(f)
	o.graph.FindLoops()
	const unused, shared = 0, -1
	o.users = container.Zeroed(o.users, len(f.Insts)) // the one block that uses a value, from 1
	use := func(v ssa.Value, b *ssa.Block) {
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
			if to := o.users[v] - 1; to > b.ID && op.Has(ssa.Regular) && !op.Has(ssa.Traps) && o.graph.InLoop(b.ID, o.graph.LoopOf(to)) {
				home, b.Insts[i], o.work = f.Blocks[to], ssa.None, append(o.work, v)
			}
			if op != ssa.Phi {
				for _, arg := range f.Args(v) {
					use(arg, home)
				}
			}
		}
		b.Insts = slices.DeleteFunc(b.Insts, func(v ssa.Value) bool { return v == ssa.None })
	}
	slices.Reverse(o.work)
	slices.SortStableFunc(o.work, func(x, y ssa.Value) int { return int(o.users[x] - o.users[y]) })
	for rest := o.work; len(rest) > 0; {
		n := 1
		for n < len(rest) && o.users[rest[n]] == o.users[rest[0]] {
			n++
		}
		b := f.Blocks[o.users[rest[0]]-1]
		first := len(f.Phis(b))
		if f.Inst(b.Insts[first]).Op == ssa.Caught {
			first++
		}
		b.Insts, rest = slices.Insert(b.Insts, first, rest[:n]...), rest[n:]
	}
	o.work = o.work[:0]
}
