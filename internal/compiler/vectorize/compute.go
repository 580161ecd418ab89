package vectorize

import (
	"encoding/binary"
	"math"

	"github.com/tamarack/tamarack/internal/ssa"
)

var (
	integerShapes = [...]ssa.Type{1: ssa.I8x16, 2: ssa.I16x8, 4: ssa.I32x4, 8: ssa.I64x2}
	floatShapes   = [...]ssa.Type{4: ssa.F32x4, 8: ssa.F64x2}
)

// shapeOf returns that of arithmetic on the lanes of a t.
func (z *Vectorizer) shapeOf(t ssa.Type) ssa.Type {
	if t.IsFloat() {
		return floatShapes[t.Size()]
	}
	return integerShapes[min(t.Size(), z.lane)]
}

// apply emits an operation whose result is like its first operand.
func (z *Vectorizer) apply(op ssa.Op, shape ssa.Type, args ...ssa.Value) ssa.Value {
	inst := ssa.Inst{Op: op, Type: z.TypeOf(args[0]), Shape: shape}
	if op == ssa.And || op == ssa.Or || op == ssa.Xor || op == ssa.Bitselect {
		inst.Shape = ssa.V128
	}
	copy(inst.Args[:], args)
	return z.Emit(inst)
}

func (z *Vectorizer) shift(op ssa.Op, shape ssa.Type, x ssa.Value, count uint64) ssa.Value {
	return z.apply(op, shape, x, z.Const(ssa.I32, count))
}

// splat returns a vector with the low bits of a scalar in each lane of an integer shape, or with a
// V128 in each block. The setup must have x.
func (z *Vectorizer) splat(shape ssa.Type, x ssa.Value) ssa.Value {
	key := invariant{x, shape}
	if known, ok := z.invariants[key]; ok {
		return known
	}
	z.invariants[key] = z.inSetup(func() ssa.Value {
		lane := shape.Lane()
		bits, isConst := z.Scalar(x)
		switch t := z.TypeOf(x); {
		case isConst:
			half := (bits & lane.Mask()) * (math.MaxUint64 / lane.Mask())
			x = z.VectorConst([2]uint64{half, half})
		case t.IsFloat() && t.Size() == lane.Size():
			return z.Emit(ssa.Inst{Op: ssa.Splat, Type: z.width, Shape: floatShapes[t.Size()], Args: [3]ssa.Value{x}})
		case t != ssa.V128:
			x = z.resized(x, integers[max(lane.Size(), 4)])
			return z.Emit(ssa.Inst{Op: ssa.Splat, Type: z.width, Shape: shape, Args: [3]ssa.Value{x}})
		}
		if !z.width.IsWide() {
			return x
		}
		return z.Emit(ssa.Inst{Op: ssa.Repeat, Type: z.width, Args: [3]ssa.Value{x}})
	})
	return z.invariants[key]
}

// repeated returns the vector that has the given bits in each lane of an integer shape.
func (z *Vectorizer) repeated(shape ssa.Type, bits uint64) ssa.Value {
	return z.splat(shape, z.Const(ssa.I64, bits))
}

func (z *Vectorizer) invariantScalar(x id) ssa.Value {
	return z.inSetup(func() ssa.Value { return z.uniform(x) })
}

// vector returns the lanes of x in the current part.
func (z *Vectorizer) vector(x id) ssa.Value {
	if z.vectors[x] != ssa.None {
		return z.vectors[x]
	}
	var v ssa.Value
	switch n := &z.nodes[x]; {
	case !z.facts[x].varies:
		v = z.splat(integerShapes[min(z.lane, 8)], z.invariantScalar(x))
	case n.kind == load:
		v = z.loadLanes(n)
	case n.kind == counter:
		v = z.countLanes(x, n)
	case n.typ == ssa.V128:
		v = z.onBlocks(n)
	case z.facts[x].isCondition:
		v = z.apply(ssa.Neg, integerShapes[z.lane], z.mask(x))
	case n.op == ssa.Select:
		v = z.apply(ssa.Bitselect, ssa.V128, z.vector(n.args[1]), z.vector(n.args[2]), z.mask(n.args[0]))
	case n.op.Class() == ssa.ClassConversion:
		v = z.convert(x, n)
	case n.typ.IsFloat():
		v = z.onFloats(n)
	default:
		v = z.onIntegers(x, n)
	}
	z.vectors[x] = v
	return v
}

// mask returns lanes that are all ones where a condition holds, and else zero.
func (z *Vectorizer) mask(c id) ssa.Value {
	if z.masks[c] != ssa.None {
		return z.masks[c]
	}
	n := &z.nodes[c]
	x, y := n.args[0], n.args[1]
	var m ssa.Value
	switch {
	case !z.facts[c].varies:
		negated := z.inSetup(func() ssa.Value { return z.calc(ssa.Sub, z.Zero(ssa.I32), z.uniform(c)) })
		m = z.splat(ssa.I32x4, negated)
	case !n.op.IsComparison():
		m = z.apply(n.op, ssa.V128, z.mask(x), z.mask(y))
	case n.shape.IsFloat():
		m = z.apply(n.op, z.shapeOf(n.shape), z.vector(x), z.vector(y))
	default:
		m = z.compare(z.inLanes(n.op, x, y), z.shapeOf(n.shape), z.vector(x), z.vector(y))
	}
	if z.facts[c].varies && n.op.IsComparison() && n.shape.Size() < z.lane {
		m = z.permute(m, func(i int) int { return i &^ 4 }) // the lower half of each lane, twice
	}
	z.masks[c] = m
	return m
}

// compare makes up for the unsigned comparisons of 64 bits, which wasm lacks.
func (z *Vectorizer) compare(op ssa.Op, shape ssa.Type, x, y ssa.Value) ssa.Value {
	if shape == ssa.I64x2 && signedForms[op] != ssa.Invalid {
		sign := z.repeatedLike(x, 1<<63)
		op, x, y = signedForms[op], z.apply(ssa.Xor, shape, x, sign), z.apply(ssa.Xor, shape, y, sign)
	}
	return z.apply(op, shape, x, y)
}

// repeatedLike returns a constant of x's type, with the given bits in each lane of 64.
func (z *Vectorizer) repeatedLike(x ssa.Value, bits uint64) ssa.Value {
	return z.RepeatedConst(z.TypeOf(x), [2]uint64{bits, bits})
}

// keepsFirst holds the comparison under which a minimum or a maximum is its first operand.
var keepsFirst = [ssa.NumOps]ssa.Op{ssa.MinS: ssa.LtS, ssa.MinU: ssa.LtU, ssa.MaxS: ssa.GtS, ssa.MaxU: ssa.GtU}

// arithmetic is apply that makes up for the minimum and the maximum of 64 bits.
func (z *Vectorizer) arithmetic(op ssa.Op, shape ssa.Type, x, y ssa.Value) ssa.Value {
	if shape == ssa.I64x2 && keepsFirst[op] != ssa.Invalid {
		return z.apply(ssa.Bitselect, ssa.V128, x, y, z.compare(keepsFirst[op], shape, x, y))
	}
	return z.apply(op, shape, x, y)
}

// countLanes gives a counter a variable of its own, which has its lanes for the first part.
func (z *Vectorizer) countLanes(x id, n *node) ssa.Value {
	shape := integerShapes[z.lane]
	step, lanes := n.step/z.copies, z.lanesIn(z.width)
	if z.part > 0 {
		return z.apply(ssa.Add, shape, z.counters[x], z.repeated(shape, uint64(z.part*lanes*step)))
	}
	var offsets []byte
	for lane := range lanes {
		offsets = binary.LittleEndian.AppendUint64(offsets, uint64(z.elementIn(lane)*step))[:len(offsets)+z.lane]
	}
	first := z.inSetup(func() ssa.Value {
		return z.apply(ssa.Add, shape, z.splat(shape, z.valueAt(x, z.done)), z.bytesConst(offsets))
	})
	z.counters[x] = z.variables[z.newVariable(first, z.repeated(shape, uint64(z.parts*lanes*step)), shape)].phi
	return z.counters[x]
}

// onBlocks widens an operation on V128.
func (z *Vectorizer) onBlocks(n *node) ssa.Value {
	inst := ssa.Inst{Op: n.op, Type: z.width, Shape: n.shape}
	for i, arg := range n.args[:n.op.Info().Arity] {
		isPicks := n.op == ssa.Shuffle && i == 2
		if z.nodes[arg].typ == ssa.V128 && !isPicks {
			inst.Args[i] = z.vector(arg)
		} else {
			inst.Args[i] = z.invariantScalar(arg)
		}
	}
	return z.Emit(inst)
}

func (z *Vectorizer) onFloats(n *node) ssa.Value {
	shape, x := z.shapeOf(n.typ), z.vector(n.args[0])
	switch {
	case n.op == ssa.Copysign:
		magnitudeBits := z.repeated(integerShapes[n.typ.Size()], n.typ.Mask()>>1)
		return z.apply(ssa.Bitselect, ssa.V128, x, z.vector(n.args[1]), magnitudeBits)
	case n.args[1] == none:
		return z.apply(n.op, shape, x)
	}
	return z.apply(n.op, shape, x, z.vector(n.args[1]))
}

func (z *Vectorizer) onIntegers(self id, n *node) ssa.Value {
	shape, x := z.shapeOf(n.typ), z.vector(n.args[0])
	switch op := n.op; {
	case op == ssa.Abs:
		return z.apply(op, shape, x)
	case op == ssa.ByteSwap:
		return z.permute(x, func(i int) int { return i ^ (n.typ.Size() - 1) })
	case op == ssa.MulHighU:
		return z.upperProducts(x, uint32(z.nodes[n.args[1]].imm))
	case op.Has(ssa.Shifts):
		return z.shiftLanes(self, n, x)
	case keepsFirst[op] != ssa.Invalid:
		return z.arithmetic(z.inLanes(op, n.args[0], n.args[1]), shape, x, z.vector(n.args[1]))
	}
	demanded := ^uint64(0) >> (64 - z.demands[self])
	if c, isConst := z.numberOf(n.args[1]); n.op == ssa.And && isConst && uint64(c)&demanded == demanded {
		return x
	}
	return z.apply(n.op, shape, x, z.vector(n.args[1]))
}

// upperProducts returns the upper halves of the products of lanes of 32 bits. It takes the even and the odd ones apart.
func (z *Vectorizer) upperProducts(x ssa.Value, factor uint32) ssa.Value {
	factors := z.repeated(ssa.I64x2, uint64(factor))
	even := z.shift(ssa.ShrU, ssa.I64x2, z.apply(ssa.Mul, ssa.I64x2, z.lowerHalves(x), factors), 32)
	if z.lane == 8 {
		return even
	}
	odd := z.apply(ssa.Mul, ssa.I64x2, z.shift(ssa.ShrU, ssa.I64x2, x, 32), factors)
	return z.apply(ssa.Bitselect, ssa.V128, even, odd, z.repeated(ssa.I64x2, math.MaxUint32))
}

func (z *Vectorizer) shiftLanes(self id, n *node, x ssa.Value) ssa.Value {
	op, shape := n.op, z.shapeOf(n.typ)
	count := z.inSetup(func() ssa.Value { return z.resized(z.uniform(n.args[1]), ssa.I32) })
	if op == ssa.Rotl || op == ssa.Rotr {
		rest := z.inSetup(func() ssa.Value { return z.calc(ssa.Sub, z.Zero(ssa.I32), count) })
		if op == ssa.Rotr {
			count, rest = rest, count
		}
		return z.apply(ssa.Or, shape, z.apply(ssa.Shl, shape, x, count), z.apply(ssa.ShrU, shape, x, rest))
	}
	c, isConst := z.numberOf(n.args[1])
	if !isConst {
		return z.apply(op, shape, x, count)
	}
	if op != ssa.Shl {
		op = z.shiftInLanes(self)
	}
	bits, last := uint64(c)%n.typ.Bits(), shape.Lane().Bits()-1
	if bits > last && op != ssa.ShrS {
		return z.repeated(shape, 0)
	}
	return z.shift(op, shape, x, min(bits, last))
}
