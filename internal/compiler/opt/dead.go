package opt

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// RemoveDeadCode drops the instructions that no side effect depends on, by mark and sweep.
//
// It needs nothing: it takes aliases and any block order. It leaves the blocks and edges as
// they are, and those aliases that are in use.
func (o *Optimizer) RemoveDeadCode(f *ssa.Func) {
	o.Func = f
	o.marked = container.Zeroed(o.marked, len(f.Insts))
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			if inst := f.Inst(v); inst.IsKept() || receivesValue(inst.Op) {
				o.markLive(v)
			}
		}
	}
	for _, b := range f.Blocks {
		kept := b.Insts[:0]
		for _, v := range b.Insts {
			if o.marked[v] {
				kept = append(kept, v)
			}
		}
		b.Insts = kept
	}
}

// receivesValue reports whether op takes a value from a caller, a callee or a throw. These stay
// even when unused, since together they spell out a signature.
func receivesValue(op ssa.Op) bool { return op == ssa.Param || op == ssa.Result || op == ssa.Caught }

// markLive marks v and all that it depends on.
func (o *Optimizer) markLive(v ssa.Value) {
	o.marked[v] = true
	for {
		for _, arg := range o.Args(v) {
			if !o.marked[arg] {
				o.marked[arg] = true
				o.work = append(o.work, arg)
			}
		}
		if len(o.work) == 0 {
			return
		}
		v = container.Pop(&o.work)
	}
}
