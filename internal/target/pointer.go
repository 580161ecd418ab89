package target

import "github.com/tamarack/tamarack/internal/ir"

// retype gives everything of one type another.
func retype(f *ir.Func, from, to ir.Type) {
	for v := range ir.Value(len(f.Insts)) {
		inst := f.Inst(v)
		if inst.Shape == from {
			inst.Shape = to
		}
		if inst.Type != from {
			continue
		}
		if inst.Type = to; inst.Op == ir.Const {
			// Equal constants must stay one value.
			bits := inst.Imm
			inst.Op = ir.Alias
			f.Replace(v, f.Const(to, bits))
		}
	}
	for _, types := range [...][]ir.Type{f.Signature.Params, f.Signature.Results} {
		for i, t := range types {
			if t == from {
				types[i] = to
			}
		}
	}
	f.DropAliases()
}

// conversions has the conversions to and from Ptr, as those between I32 and I64
// that they are where the widths differ.
var conversions = map[ir.Op]ir.Op{
	ir.WrapI64: ir.WrapI64, ir.ExtendI32S: ir.ExtendI32S, ir.ExtendI32U: ir.ExtendI32U,
	ir.WrapPtr: ir.WrapI64, ir.ExtendPtrS: ir.ExtendI32S, ir.ExtendPtrU: ir.ExtendI32U,
}

// ResolvePointers turns Ptr into the integer type ptr.
func ResolvePointers(f *ir.Func, ptr ir.Type) {
	retype(f, ir.Ptr, ptr)
	r := new(rewriter)
	r.Run(f, func(v ir.Value, inst ir.Inst) {
		switch op, converts := conversions[inst.Op]; {
		case inst.Op == ir.PtrSize:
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
