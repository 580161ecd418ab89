package interp

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// simplify removes the operations that change no bit of a slot, and turns comparisons of
// references into comparisons of integers.
func simplify(f *ssa.Func) {
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			switch inst := *f.Inst(v); inst.Op {
			case ssa.ExtendI32U, ssa.Reinterpret, ssa.RefRefine, ssa.AnyConvertExtern, ssa.ExternConvertAny:
				f.Replace(v, inst.Args[0])
			case ssa.WrapI64:
				// This undoes an ExtendI32U that has been removed.
				if f.TypeOf(f.Resolve(inst.Args[0])) == ssa.I32 {
					f.Replace(v, inst.Args[0])
				}
			case ssa.RefNull:
				f.Replace(v, f.Zero(inst.Type))
			case ssa.RefIsNull, ssa.RefEq:
				if inst.Op == ssa.RefIsNull {
					inst.Args[1] = f.Zero(ssa.I32)
				}
				inst.Op = ssa.Eq
				inst.Shape = ssa.I32
				*f.Inst(v) = inst
			}
		}
	}
	f.DropAliases()
}

// countUses counts the uses of each value by live instructions: those that have an effect, and
// those that these depend on. So a value with no uses and no effect is dead.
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
		user := container.Pop(&c.work)
		for _, arg := range f.Args(user) {
			c.uses[arg]++
			if c.uses[arg] == 1 && !f.Inst(arg).Op.Has(ssa.Kept) {
				c.work = append(c.work, arg)
			}
		}
	}
}
