package interp

import (
	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
)

// respell removes the operations that change no bit of a slot, and turns tests
// of references into those of integers.
func respell(f *ir.Func) {
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			switch inst := *f.Inst(v); inst.Op {
			case ir.ExtendI32U, ir.Reinterpret, ir.RefRefine, ir.AnyConvertExtern, ir.ExternConvertAny:
				f.Replace(v, inst.Args[0])
			case ir.WrapI64:
				if f.TypeOf(f.Resolve(inst.Args[0])) == ir.I32 {
					f.Replace(v, inst.Args[0])
				}
			case ir.RefNull:
				f.Replace(v, f.Zero(inst.Type))
			case ir.RefIsNull, ir.RefEq:
				if inst.Op == ir.RefIsNull {
					inst.Args[1] = f.Zero(ir.I32)
				}
				inst.Op, inst.Shape = ir.Eq, ir.I32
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
			if f.Inst(v).Op.Has(ir.Kept) {
				c.work = append(c.work, v)
			}
		}
	}
	for len(c.work) > 0 {
		for _, arg := range f.Args(container.Pop(&c.work)) {
			if c.uses[arg]++; c.uses[arg] == 1 && !f.Inst(arg).Op.Has(ir.Kept) {
				c.work = append(c.work, arg)
			}
		}
	}
}
