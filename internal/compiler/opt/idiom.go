package opt

import "github.com/tamarack/tamarack/internal/ssa"

// Wasm has no byte swap, and most producers do not use its wide multiplication. They spell
// both in shifts and masks, and the rules here turn those back into single operations.

// A byteMap describes a value that is made of the bytes of one source. Its byte i is byte
// from[i]-1 of the source, or is zero if from[i] is 0.
type byteMap struct {
	source ssa.Value
	from   [8]uint8
}

// maxByteSteps bounds how many instructions one attempt to find a byte swap looks at. The swap
// of an I64 has seven ors, and for each byte a shift, a mask and the source.
const maxByteSteps = 40

// foldByteSwap recognizes an Or that reverses the bytes of a value.
func (o *Optimizer) foldByteSwap(or ssa.Inst) ssa.Value {
	budget := maxByteSteps
	m, ok := o.bytesOfOr(&or, &budget)
	if !ok {
		return ssa.None
	}
	size := or.Type.Size()
	for i, n := range m.from[:size] {
		if int(n) != size-i {
			return ssa.None
		}
	}
	return o.unary(ssa.ByteSwap, or.Type, m.source)
}

// bytesOfOr describes an Or whose operands take different bytes from the same source.
func (o *Optimizer) bytesOfOr(or *ssa.Inst, budget *int) (m byteMap, ok bool) {
	m = o.bytesOf(or.Args[0], budget)
	other := o.bytesOf(or.Args[1], budget)
	for i, n := range other.from {
		if n != 0 && m.from[i] != 0 {
			return m, false
		}
		m.from[i] |= n
	}
	return m, m.source == other.source
}

// bytesOf describes v by looking through ors, masks and shifts of whole bytes. Any other value
// is its own source, as is every value once the budget is spent.
func (o *Optimizer) bytesOf(v ssa.Value, budget *int) byteMap {
	inst := o.Inst(v)
	size := inst.Type.Size()
	_, c, isConst := o.withConst(v, inst.Op)
	masksBytes := isConst && c&0x0101010101010101*0xff == c // each byte of c is 0 or 0xff
	countsBytes := isConst && c%8 == 0 && c < inst.Type.Bits()
	*budget--
	switch {
	case *budget < 0:
	case inst.Op == ssa.Or:
		if m, ok := o.bytesOfOr(inst, budget); ok {
			return m
		}
	case inst.Op == ssa.And && masksBytes:
		m := o.bytesOf(inst.Args[0], budget)
		for i := range m.from {
			m.from[i] &= uint8(c >> (8 * i))
		}
		return m
	case (inst.Op == ssa.Shl || inst.Op == ssa.ShrU) && countsBytes:
		operand := o.bytesOf(inst.Args[0], budget)
		m := byteMap{source: operand.source}
		if inst.Op == ssa.Shl {
			copy(m.from[c/8:size], operand.from[:])
		} else {
			copy(m.from[:], operand.from[c/8:size])
		}
		return m
	}
	m := byteMap{source: v}
	for i := range size {
		m.from[i] = uint8(i + 1)
	}
	return m
}

// foldMulHigh takes an Add of I64s, and looks among its terms for the upper half of
// the schoolbook product of x and y in halves of 32 bits:
//
//	t = high(x)*low(y) + high(low(x)*low(y))
//	u = low(x)*high(y) + low(t)
//	high(x)*high(y) + high(t) + high(u)
//
// t and u are called the carries. The three terms of the sum may come in any order, and the
// product among them may have a further term added to it.
func (o *Optimizer) foldMulHigh(sum ssa.Inst) ssa.Value {
	for i, last := range sum.Args[:2] {
		partial := o.Inst(sum.Args[1-i])
		if partial.Op != ssa.Add {
			continue
		}
		terms := [...]ssa.Value{last, partial.Args[0], partial.Args[1]}
		for j, first := range terms {
			t, u := o.highHalf(terms[(j+1)%3]), o.highHalf(terms[(j+2)%3])
			if t == ssa.None || u == ssa.None {
				continue
			}
			if high := o.mulHigh(first, t, u); high != ssa.None {
				return high
			}
			for k := 0; k < 2 && o.Insts[first].Op == ssa.Add; k++ {
				if high := o.mulHigh(o.Insts[first].Args[k], t, u); high != ssa.None {
					return o.binary(ssa.Add, o.Insts[first].Args[1-k], high)
				}
			}
		}
	}
	return ssa.None
}

// mulHigh returns the upper half of x*y, if product is high(x)*high(y), and t and u are the
// carries in either order. Otherwise it returns None.
func (o *Optimizer) mulHigh(product, t, u ssa.Value) ssa.Value {
	x, y := o.factors(product, o.highHalf)
	if !o.areCarries(t, u, x, y) && !o.areCarries(u, t, x, y) {
		return ssa.None
	}
	return o.binary(ssa.MulHighU, x, y)
}

// foldMulLow takes an Or of I64s, and looks for the lower half of that product:
// u<<32 | low(low(x)*low(y)).
func (o *Optimizer) foldMulLow(or ssa.Inst) ssa.Value {
	for i, upper := range or.Args[:2] {
		u, count, ok := o.withConst(upper, ssa.Shl)
		if !ok || count != 32 || o.Insts[u].Op != ssa.Add {
			continue
		}
		x, y := o.factors(o.lowHalf(or.Args[1-i]), o.lowHalf)
		for _, term := range o.Args(u) {
			if o.areCarries(o.lowHalf(term), u, x, y) {
				return o.binary(ssa.Mul, x, y)
			}
		}
	}
	return ssa.None
}

// factors returns the values of which product multiplies the given halves.
func (o *Optimizer) factors(product ssa.Value, half func(ssa.Value) ssa.Value) (x, y ssa.Value) {
	if inst := o.Inst(product); inst.Op == ssa.Mul && inst.Shape == ssa.I64 {
		return half(inst.Args[0]), half(inst.Args[1])
	}
	return ssa.None, ssa.None
}

// areCarries reports whether t and u are the carries of x*y, or of y*x.
func (o *Optimizer) areCarries(t, u, x, y ssa.Value) bool {
	return x != ssa.None && y != ssa.None && (o.carriesInOrder(t, u, x, y) || o.carriesInOrder(t, u, y, x))
}

// A pattern reports whether a value has some form.
type pattern func(ssa.Value) bool

func (o *Optimizer) carriesInOrder(t, u, x, y ssa.Value) bool {
	high := func(of ssa.Value) pattern { return func(v ssa.Value) bool { return o.highHalf(v) == of } }
	low := func(of ssa.Value) pattern { return func(v ssa.Value) bool { return o.lowHalf(v) == of } }
	commutative := func(op ssa.Op, p, q pattern) pattern {
		return func(v ssa.Value) bool {
			inst := o.Inst(v)
			if inst.Op != op {
				return false
			}
			left, right := inst.Args[0], inst.Args[1]
			return p(left) && q(right) || p(right) && q(left)
		}
	}
	highOfLowProduct := func(v ssa.Value) bool { return commutative(ssa.Mul, low(x), low(y))(o.highHalf(v)) }
	isT := commutative(ssa.Add, commutative(ssa.Mul, high(x), low(y)), highOfLowProduct)
	isU := commutative(ssa.Add, commutative(ssa.Mul, low(x), high(y)), low(t))
	return isT(t) && isU(u)
}

// highHalf returns the x for which v is high(x), or None.
func (o *Optimizer) highHalf(v ssa.Value) ssa.Value {
	if x, count, ok := o.withConst(v, ssa.ShrU); ok && count == 32 {
		return x
	}
	return ssa.None
}

// lowHalf returns the x for which v is low(x), or None.
func (o *Optimizer) lowHalf(v ssa.Value) ssa.Value {
	if inst := o.Inst(v); inst.Op == ssa.ExtendI32U && o.Insts[inst.Args[0]].Op == ssa.WrapI64 {
		return o.Insts[inst.Args[0]].Args[0]
	}
	return ssa.None
}
