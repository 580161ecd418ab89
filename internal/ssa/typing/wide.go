package typing

import "github.com/tamarack/tamarack/internal/ssa"

// IsWide reports whether inst computes with wide vectors, and so follows OfWide.
func IsWide(f *ssa.Func, inst *ssa.Inst) bool {
	switch {
	case inst.Op.Class() == ssa.ClassWide:
		return true
	case inst.Op.Computes():
		return inst.Type.IsWide() || int(inst.Args[0]) < len(f.Insts) && f.TypeOf(inst.Args[0]).IsWide()
	}
	return inst.Type.IsWide() && (inst.Op == ssa.Phi || inst.Op == ssa.Const)
}

// OfWide is Of for such an instruction. Its width is that of its result or its first operand.
func OfWide(f *ssa.Func, inst *ssa.Inst) (Rule, bool) {
	if inst.Op == ssa.Phi || inst.Op == ssa.Const {
		return rule(wide), f.Level == ssa.Native
	}
	width := ssa.VectorOf(max(inst.Type.Size(), f.TypeOf(inst.Args[0]).Size()))
	whole, half := Only(width), Only(ssa.VectorOf(width.Size()/2))
	exists := width.IsWide() && f.Level == ssa.Native
	switch inst.Op {
	case ssa.Repeat:
		return rule(whole, v128), exists
	case ssa.Concat:
		return rule(whole, half, half), exists
	case ssa.Half:
		return rule(half, whole), exists && inst.Imm < 2
	case ssa.ConvertLowS, ssa.PromoteLow:
		return rule(whole, half), exists && inst.Shape == ssa.F64x2
	case ssa.DemoteZero, ssa.TruncSatSZero:
		return rule(half, whole), exists
	case ssa.WidenS, ssa.WidenU, ssa.Truncate:
		lane := uint64(inst.Shape.Lane().Size())
		if inst.Imm == 0 || inst.Imm >= lane || lane%inst.Imm != 0 {
			return Rule{}, false
		}
		narrow := Only(ssa.VectorOf(width.Size() / int(lane/inst.Imm)))
		if inst.Op == ssa.Truncate {
			return rule(narrow, whole), exists
		}
		return rule(whole, narrow), exists
	}
	r, ok := arithmetic(inst.Op, inst.Shape)
	if r.Result != v128 {
		return Rule{}, false
	}
	r.Result = whole
	for i, set := range r.operands {
		isPicks := inst.Op == ssa.Shuffle && i == 2
		if set == v128 && !isPicks {
			r.operands[i] = whole
		}
	}
	return r, ok && exists
}
