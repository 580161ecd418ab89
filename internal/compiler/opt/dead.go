package opt

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// RemoveDeadCode drops the instructions that no effect depends on. Parameters
// and results stay, since together they give a signature.
func (o *Optimizer) RemoveDeadCode(f *ssa.Func) {
	o.Func = f
	o.live = container.Zeroed(o.live, len(f.Insts))
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			if inst := f.Inst(v); inst.IsKept() || inst.Op == ssa.Param || inst.Op == ssa.Result || inst.Op == ssa.Caught {
				o.markLive(v)
			}
		}
	}
	for _, b := range f.Blocks {
		kept := b.Insts[:0]
		for _, v := range b.Insts {
			if o.live[v] {
				kept = append(kept, v)
			}
		}
		b.Insts = kept
	}
}

func (o *Optimizer) markLive(v ssa.Value) {
	o.live[v] = true
	for {
		for _, arg := range o.Args(v) {
			if !o.live[arg] {
				o.live[arg] = true
				o.work = append(o.work, arg)
			}
		}
		if len(o.work) == 0 {
			return
		}
		v = container.Pop(&o.work)
	}
}
