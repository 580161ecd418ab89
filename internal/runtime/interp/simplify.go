package interp

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// respell removes the operations that change no bit of a slot, and turns tests
// of references into those of integers.
func respell(f *ssa.Func) {
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			switch inst := *f.Inst(v); inst.Op {
			case ssa.ExtendI32U, ssa.Reinterpret, ssa.RefRefine, ssa.AnyConvertExtern, ssa.ExternConvertAny:
				f.Replace(v, inst.Args[0])
			case ssa.WrapI64:
				if f.TypeOf(f.Resolve(inst.Args[0])) == ssa.I32 {
					f.Replace(v, inst.Args[0])
				}
			case ssa.RefNull:
				f.Replace(v, f.Zero(inst.Type))
			case ssa.RefIsNull, ssa.RefEq:
				if inst.Op == ssa.RefIsNull {
					inst.Args[1] = f.Zero(ssa.I32)
				}
				inst.Op, inst.Shape = ssa.Eq, ssa.I32
				*f.Inst(v) = inst
			}
		}
	}
	f.DropAliases()
}

// countUses counts only uses by what has an effect in the end.
func (c *compiler) countUses() {
	f := &c.f
	c.uses = container.Zeroed(c.uses, len(f.Insts))
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			if f.Inst(v).Op.Has(ssa.Kept) {
				c.work = append(c.work, v)
			}
		}
	}
	for len(c.work) > 0 {
		for _, arg := range f.Args(container.Pop(&c.work)) {
			if c.uses[arg]++; c.uses[arg] == 1 && !f.Inst(arg).Op.Has(ssa.Kept) {
				c.work = append(c.work, arg)
			}
		}
	}
}
