package opt

import (
	"math"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

// fold returns a simpler value that equals v, or None. It may also put v itself
// into canonical form, in which a constant is the second operand.
//
// Rules take instructions by value, since emitting one moves the others.
func (o *Optimizer) fold(v ssa.Value) ssa.Value {
	inst := o.Inst(v)
	switch inst.Op {
	case ssa.Phi:
		return o.foldPhi(v)
	case ssa.Load, ssa.LoadS:
		o.foldAddress(v)
		return ssa.None
	case ssa.Store:
		o.foldAddress(v)
		o.foldStored(v)
		return ssa.None
	case ssa.Select:
		return o.foldSelect(v)
	case ssa.TrapIf:
		if holds, known := o.truth(inst.Args[0]); known && !holds {
			return inst.Args[0]
		}
		return ssa.None
	case ssa.Bound:
		if limit, ok := o.Scalar(inst.Args[1]); ok && o.UpperBound(inst.Args[0]) < limit {
			return inst.Args[0]
		}
		return ssa.None
	}
	if !inst.Op.Computes() {
		return ssa.None
	}
	if o.Insts[inst.Args[0]].Op == ssa.Const {
		if constant := o.evaluate(v); constant != ssa.None {
			return constant
		}
		o.swapOperands(inst)
	}
	if !inst.Shape.IsInt() && inst.Shape != ssa.Ref {
		return ssa.None
	}
	switch {
	case inst.Op.IsComparison():
		return o.foldComparison(*inst)
	case inst.Shape == ssa.Ref:
		return ssa.None
	case inst.Args[1] == ssa.None:
		return o.foldConversion(*inst)
	}
	return o.foldInteger(*inst)
}

func (o *Optimizer) swapOperands(inst *ssa.Inst) {
	switch {
	case inst.Op.IsComparison():
		inst.Op = inst.Op.Swapped()
	case !inst.Op.Has(ssa.Commutative):
		return
	}
	inst.Args[0], inst.Args[1] = inst.Args[1], inst.Args[0]
}

// evaluate returns the constant that v computes, if its operands are constants.
// It leaves what traps, and results whose bits depend on the machine.
func (o *Optimizer) evaluate(v ssa.Value) ssa.Value {
	var operands [3][2]uint64
	for i, arg := range o.Args(v) {
		if o.Insts[arg].Op != ssa.Const {
			return ssa.None
		}
		operands[i] = o.ConstBits(arg)
	}
	inst := o.Inst(v)
	if inst.Op.Has(ssa.Relaxed) || inst.Shape.Lane().IsFloat() && inst.Op != ssa.Splat || !numeric.Has(inst.Op, inst.Shape) {
		return ssa.None
	}
	bits, code := numeric.Eval(inst.Op, inst.Shape, inst.Imm, operands[0], operands[1], operands[2])
	switch {
	case code != trap.None, isNaN(inst.Type, bits[0]), inst.Type == ssa.Ref && bits[0]&1 == 0:
		return ssa.None
	case inst.Type == ssa.V128:
		return o.VectorConst(bits)
	}
	return o.Const(inst.Type, bits[0])
}

func isNaN(t ssa.Type, bits uint64) bool {
	return t == ssa.F32 && math.IsNaN(float64(math.Float32frombits(uint32(bits)))) ||
		t == ssa.F64 && math.IsNaN(math.Float64frombits(bits))
}

// foldPhi needs a forward edge, whose value is known to be defined by now.
func (o *Optimizer) foldPhi(v ssa.Value) ssa.Value {
	if only, ok := o.OnlyValue(o.Args(v), v); ok {
		for _, e := range o.block.Preds {
			if !cfg.IsBackEdge(e.Block, o.block) {
				return only
			}
		}
	}
	return ssa.None
}

// withConst matches v against op with a constant as second operand.
func (o *Optimizer) withConst(v ssa.Value, op ssa.Op) (x ssa.Value, bits uint64, ok bool) {
	inst := o.Inst(v)
	if inst.Op != op || !inst.Shape.IsInt() {
		return ssa.None, 0, false
	}
	bits, ok = o.Scalar(inst.Args[1])
	return inst.Args[0], bits, ok
}

// foldAddress moves a constant from a 32-bit address into the offset, if adding
// it cannot wrap.
func (o *Optimizer) foldAddress(v ssa.Value) {
	inst := o.Inst(v)
	if base, c, ok := o.withConst(inst.Args[0], ssa.Add); ok && o.TypeOf(base) == ssa.I32 &&
		o.UpperBound(base)+c <= math.MaxUint32 && inst.Imm+c <= math.MaxInt32 {
		inst.Args[0], inst.Imm = base, inst.Imm+c
	}
}

// foldStored drops work on the bits that a narrow store leaves out.
func (o *Optimizer) foldStored(v ssa.Value) {
	inst := o.Inst(v)
	if inst.Shape != ssa.I8 && inst.Shape != ssa.I16 && inst.Shape != ssa.I32 {
		return
	}
	if x, mask, ok := o.withConst(inst.Args[1], ssa.And); ok && ^mask&inst.Shape.Mask() == 0 {
		inst.Args[1] = x
	}
	if x := o.Inst(inst.Args[1]); x.Op == ssa.WrapI64 || x.Op == ssa.ExtendI32U || x.Op == ssa.ExtendI32S {
		inst.Args[1] = x.Args[0]
	}
}

// bareCondition strips comparisons with zero from a condition, and reports
// whether that inverted it.
func (o *Optimizer) bareCondition(cond ssa.Value) (bare ssa.Value, inverted bool) {
	for {
		op := o.Insts[cond].Op
		if op != ssa.Eq && op != ssa.Ne {
			return cond, inverted
		}
		x, c, ok := o.withConst(cond, op)
		if !ok || c != 0 || o.TypeOf(x) != ssa.I32 {
			return cond, inverted
		}
		cond, inverted = x, inverted != (op == ssa.Eq)
	}
}

func (o *Optimizer) foldSelect(v ssa.Value) ssa.Value {
	inst := o.Inst(v)
	cond, inverted := o.bareCondition(inst.Args[0])
	yes, no := inst.Args[1], inst.Args[2]
	if inverted {
		yes, no = no, yes
	}
	inst.Args = [3]ssa.Value{cond, yes, no}
	if holds, known := o.truth(cond); known || yes == no {
		if holds {
			return yes
		}
		return no
	}
	ifSo, yesKnown := o.Scalar(yes)
	ifNot, noKnown := o.Scalar(no)
	if inst.Type == ssa.I32 && yesKnown && noKnown && ifSo|ifNot == 1 {
		return o.binaryConst([...]ssa.Op{ssa.Eq, ssa.Ne}[ifSo], cond, 0)
	}
	return ssa.None
}

func (o *Optimizer) foldTerminator(b *ssa.Block) {
	v := b.Terminator()
	switch inst := o.Inst(v); inst.Op {
	case ssa.Branch:
		cond, inverted := o.bareCondition(inst.Args[0])
		if inst.Args[0] = cond; inverted {
			b.SwapSuccs()
		}
		if holds, known := o.truth(cond); known && holds {
			o.KeepSucc(b, 0)
		} else if known {
			o.KeepSucc(b, 1)
		}
	case ssa.Switch:
		if index, ok := o.Scalar(inst.Args[0]); ok || len(b.Succs) == 1 {
			cases := o.Cases(v)
			o.KeepSucc(b, int(cases[min(index, uint64(len(cases)-1))]))
		}
	}
}
