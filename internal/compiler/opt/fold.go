package opt

import (
	"math"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

// Each folding rule returns a simpler value that equals its instruction, or ssa.None if it
// does not apply. A rule may instead change the instruction in place, and return ssa.None.
//
// Adding an instruction or a constant may move ssa.Func.Insts. So a rule that emits takes its
// instruction by value, and holds no pointer to one across the emitting.

// fold applies the rules for v's operation.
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
			return inst.Args[0] // a check has no users, so any value can replace it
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
	// The rules below rely on the canonical form, in which a constant is the second operand.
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

// swapOperands exchanges the operands of inst, if an operation exists that then means the same.
func (o *Optimizer) swapOperands(inst *ssa.Inst) {
	switch {
	case inst.Op.IsComparison():
		inst.Op = inst.Op.Swapped()
	case !inst.Op.Has(ssa.Commutative):
		return
	}
	inst.Args[0], inst.Args[1] = inst.Args[1], inst.Args[0]
}

// evaluate returns the constant that v computes, if its operands are constants. It leaves
// alone an instruction that traps, and one whose bits depend on the processor: a relaxed
// operation, or one that may give a NaN.
func (o *Optimizer) evaluate(v ssa.Value) ssa.Value {
	var operands [3][2]uint64
	for i, arg := range o.Args(v) {
		if o.Insts[arg].Op != ssa.Const {
			return ssa.None
		}
		operands[i] = o.ConstBits(arg)
	}
	inst := o.Inst(v)
	computesOnFloats := inst.Shape.Lane().IsFloat() && inst.Op != ssa.Splat
	if inst.Op.Has(ssa.Relaxed) || computesOnFloats {
		return ssa.None
	}
	if !numeric.Has(inst.Op, inst.Shape) {
		return ssa.None
	}
	bits, code := numeric.Eval(inst.Op, inst.Shape, inst.Imm, operands[0], operands[1], operands[2])
	switch {
	case code != trap.None, isNaN(inst.Type, bits[0]):
		return ssa.None
	case inst.Type == ssa.Ref && bits[0]&1 == 0:
		return ssa.None // only an i31, which has its low bit set, is unaffected by collections
	case inst.Type == ssa.V128:
		return o.VectorConst(bits)
	}
	return o.Const(inst.Type, bits[0])
}

func isNaN(t ssa.Type, bits uint64) bool {
	switch t {
	case ssa.F32:
		return math.IsNaN(float64(math.Float32frombits(uint32(bits))))
	case ssa.F64:
		return math.IsNaN(math.Float64frombits(bits))
	}
	return false
}

// foldPhi replaces a phi that has only one value. The value must arrive along a forward edge,
// since only then has the walk already placed it.
func (o *Optimizer) foldPhi(v ssa.Value) ssa.Value {
	only, ok := o.OnlyValue(o.Args(v), v)
	if !ok {
		return ssa.None
	}
	for _, e := range o.block.Preds {
		if !cfg.IsBackEdge(e.Block, o.block) {
			return only
		}
	}
	return ssa.None
}

// withConst matches v against the integer operation "x op constant".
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
	base, c, ok := o.withConst(inst.Args[0], ssa.Add)
	if !ok || o.TypeOf(base) != ssa.I32 {
		return
	}
	if o.UpperBound(base)+c <= math.MaxUint32 && inst.Imm+c <= math.MaxInt32 {
		inst.Args[0] = base
		inst.Imm += c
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
	if x := o.Inst(inst.Args[1]); x.Op == ssa.WrapI64 || isExtension(x.Op) {
		inst.Args[1] = x.Args[0]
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
	if inst.Type != ssa.I32 {
		return ssa.None
	}
	switch {
	case o.isConst(yes, 1) && o.isConst(no, 0):
		return o.binaryConst(ssa.Ne, cond, 0)
	case o.isConst(yes, 0) && o.isConst(no, 1):
		return o.binaryConst(ssa.Eq, cond, 0)
	}
	return ssa.None
}

func (o *Optimizer) isConst(v ssa.Value, want uint64) bool {
	bits, ok := o.Scalar(v)
	return ok && bits == want
}

// foldTerminator turns a branch or a switch whose outcome is known into a jump.
func (o *Optimizer) foldTerminator(b *ssa.Block) {
	v := b.Terminator()
	inst := o.Inst(v)
	switch inst.Op {
	case ssa.Branch:
		cond, inverted := o.bareCondition(inst.Args[0])
		inst.Args[0] = cond
		if inverted {
			b.SwapSuccs()
		}
		holds, known := o.truth(cond)
		if known && holds {
			o.KeepSucc(b, 0)
		} else if known {
			o.KeepSucc(b, 1)
		}
	case ssa.Switch:
		if index, ok := o.Scalar(inst.Args[0]); ok || len(b.Succs) == 1 {
			cases := o.Cases(v)
			defaultCase := uint64(len(cases) - 1)
			o.KeepSucc(b, int(cases[min(index, defaultCase)]))
		}
	}
}
