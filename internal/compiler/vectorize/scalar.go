package vectorize

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

// No pass simplifies what this package emits, so these functions fold the obvious cases themselves.

// calc emits integer arithmetic that cannot trap, or a comparison.
func (z *Vectorizer) calc(op ssa.Op, x, y ssa.Value) ssa.Value {
	a, isFirstConst := z.Scalar(x)
	b, isSecondConst := z.Scalar(y)
	inst := z.BinaryInst(op, x, y)
	switch {
	case isFirstConst && isSecondConst:
		result, _ := numeric.Eval(op, inst.Shape, 0, [2]uint64{a}, [2]uint64{b}, [2]uint64{})
		return z.Const(inst.Type, result[0])
	case isFirstConst && op.IsComparison():
		return z.calc(op.Swapped(), y, x)
	case isFirstConst && op.Has(ssa.Commutative):
		return z.calc(op, y, x)
	case !isSecondConst:
	case b == 0 && (op == ssa.Add || op == ssa.Sub || op == ssa.ShrU), b == 1 && op == ssa.Mul:
		return x
	case b == 0 && op == ssa.Mul:
		return y
	case b&(b-1) == 0 && op == ssa.Mul:
		return z.calcConst(ssa.Shl, x, int64(bits.TrailingZeros64(b)))
	}
	return z.Emit(inst)
}

func (z *Vectorizer) calcConst(op ssa.Op, x ssa.Value, c int64) ssa.Value {
	return z.calc(op, x, z.Const(z.TypeOf(x), uint64(c)))
}

func (z *Vectorizer) pick(condition, yes, no ssa.Value) ssa.Value {
	switch holds, isConst := z.Scalar(condition); {
	case !isConst:
		return z.Select(condition, yes, no)
	case holds != 0:
		return yes
	}
	return no
}

// resized returns the bits of a scalar as the integer type t, cut or extended with zeros.
func (z *Vectorizer) resized(x ssa.Value, t ssa.Type) ssa.Value {
	from := z.TypeOf(x)
	bits, isConst := z.Scalar(x)
	switch {
	case from == t:
		return x
	case isConst:
		return z.Const(t, bits)
	case from.IsFloat():
		return z.resized(z.Unary(ssa.Reinterpret, integers[from.Size()], x), t)
	case t == ssa.I32:
		return z.Unary(ssa.WrapI64, t, x)
	}
	return z.Unary(ssa.ExtendI32U, t, x)
}

// uniform returns the value of a uniform node, and emits it in the current block if need be.
func (z *Vectorizer) uniform(x id) ssa.Value {
	if z.scalars[x] != ssa.None {
		return z.scalars[x]
	}
	n := z.nodes[x]
	var v ssa.Value
	switch n.kind {
	case constant:
		v = z.Const(n.typ, uint64(n.imm))
	case outside:
		v = ssa.Value(n.imm)
	case load:
		v = z.loadAt(&n, z.Zero(ssa.I64))
	default:
		inst := ssa.Inst{Op: n.op, Type: n.typ, Shape: n.shape, Imm: uint64(n.imm)}
		for i := range n.op.Info().Arity {
			inst.Args[i] = z.uniform(n.args[i])
		}
		v = z.Emit(inst)
	}
	z.scalars[x] = v
	return v
}

// linearAt emits the value that a linear of type t has in an iteration, which is an I64.
func (z *Vectorizer) linearAt(t ssa.Type, l linear, iteration ssa.Value) ssa.Value {
	sum := z.Zero(t)
	if l.step != 0 {
		sum = z.calcConst(ssa.Mul, z.resized(iteration, t), l.step)
	}
	if l.base != none {
		sum = z.calc(ssa.Add, z.uniform(l.base), sum)
	}
	return z.calcConst(ssa.Add, sum, l.offset)
}

// valueAt emits the value that a counter, a load or a uniform node has in an iteration.
func (z *Vectorizer) valueAt(x id, iteration ssa.Value) ssa.Value {
	n := z.nodes[x]
	switch {
	case !z.facts[x].varies:
		return z.uniform(x)
	case n.kind == load:
		return z.loadAt(&n, iteration)
	}
	return z.linearAt(n.typ, linear{n.args[0], n.imm, n.step}, iteration)
}

// loadAt emits a load whose stream has been checked, or checks that first if it does not move.
func (z *Vectorizer) loadAt(n *node, iteration ssa.Value) ssa.Value {
	z.checkBounds(z.streamOf(n))
	z.branchOnTests()
	address := z.linearAt(ssa.I32, linear{n.args[0], n.imm, n.step}, iteration)
	return z.Emit(ssa.Inst{Op: n.op, Type: n.typ, Shape: n.shape, Args: [3]ssa.Value{address}})
}
