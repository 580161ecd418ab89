package legalize

import "github.com/tamarack/tamarack/internal/ssa"

// retype gives everything of one type another.
func retype(f *ssa.Func, from, to ssa.Type) {
	for v := range ssa.Value(len(f.Insts)) {
		inst := f.Inst(v)
		if inst.Shape == from {
			inst.Shape = to
		}
		if inst.Type != from {
			continue
		}
		inst.Type = to
		if inst.Op == ssa.Const {
			// Equal constants must stay one value.
			bits := inst.Imm
			inst.Op = ssa.Alias
			f.Replace(v, f.Const(to, bits))
		}
	}
	for _, types := range [...][]ssa.Type{f.Signature.Params, f.Signature.Results} {
		for i, t := range types {
			if t == from {
				types[i] = to
			}
		}
	}
	f.DropAliases()
}

// conversions maps each conversion that may involve Ptr to the one between I32 and I64 that it
// becomes. Where both types have the same width, it disappears instead.
var conversions = map[ssa.Op]ssa.Op{
	ssa.WrapI64: ssa.WrapI64, ssa.ExtendI32S: ssa.ExtendI32S, ssa.ExtendI32U: ssa.ExtendI32U,
	ssa.WrapPtr: ssa.WrapI64, ssa.ExtendPtrS: ssa.ExtendI32S, ssa.ExtendPtrU: ssa.ExtendI32U,
}

// ResolvePointers turns Ptr into the integer type ptr.
func ResolvePointers(f *ssa.Func, ptr ssa.Type) {
	retype(f, ssa.Ptr, ptr)
	r := new(rewriter)
	r.Run(f, func(v ssa.Value, inst ssa.Inst) {
		op, converts := conversions[inst.Op]
		switch {
		case inst.Op == ssa.PtrSize:
			r.Replace(v, r.Const(ptr, uint64(ptr.Size())))
		case converts && r.TypeOf(inst.Args[0]) == inst.Type:
			r.Replace(v, inst.Args[0])
		case converts:
			inst.Op = op
			r.Change(v, inst)
		default:
			r.Keep(v)
		}
	})
}
