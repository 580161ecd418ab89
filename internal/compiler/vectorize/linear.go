package vectorize

import (
	"cmp"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A linear is the integer base + offset + step*iteration, which wraps as its type does. The base is uniform.
type linear struct {
	base         id
	offset, step int64
}

// linearOf returns x in that form, if it is a counter or uniform.
//
// Once the loop is rerolled, an element's step is the counter's divided by the copies. That would
// not hold for a new counter whose step has wrapped, so none is made then.
func (z *Vectorizer) linearOf(x id) (linear, bool) {
	n := &z.nodes[x]
	switch {
	case !n.typ.IsInt(), n.kind == counter && z.copies > 1:
		return linear{}, false
	case n.kind == counter:
		return linear{n.args[0], n.imm, n.step}, true
	case z.facts[x].varies:
		return linear{}, false
	case n.kind == constant:
		return linear{offset: n.imm}, true
	}
	if base, offset, ok := z.withNumber(x, ssa.Add); ok {
		return linear{base: base, offset: offset}, true
	}
	return linear{base: x}, true
}

// fromLinear undoes linearOf.
func (z *Vectorizer) fromLinear(t ssa.Type, l linear) id {
	offset, step := t.Signed(uint64(l.offset)), t.Signed(uint64(l.step))
	switch {
	case step != 0:
		return z.add(node{kind: counter, typ: t, args: [3]id{l.base}, imm: offset, step: step})
	case l.base == none:
		return z.number(t, offset)
	case offset == 0:
		return l.base
	}
	return z.plain(ssa.Add, t, l.base, z.number(t, offset))
}

// plain returns integer arithmetic just as it is given.
func (z *Vectorizer) plain(op ssa.Op, t ssa.Type, x, y id) id {
	return z.add(node{kind: operation, op: op, typ: t, shape: t, args: [3]id{x, y}})
}

// foldLinear returns the operation n in linear form, or none if it has no such form.
func (z *Vectorizer) foldLinear(n node) id {
	x, ok := z.linearOf(n.args[0])
	if !ok || !n.typ.IsInt() {
		return none
	}
	t := n.typ
	if n.op == ssa.WrapI64 {
		if x.base != none {
			x.base = z.plain(ssa.WrapI64, t, x.base, none)
		}
		return z.fromLinear(t, x)
	}
	y, ok := z.linearOf(n.args[1])
	if !ok || n.args[1] == none {
		return none
	}
	c, isConst := z.numberOf(n.args[1])
	switch {
	case n.op == ssa.Add:
		return z.fromLinear(t, z.sum(t, x, y))
	case n.op == ssa.Sub:
		return z.fromLinear(t, z.sum(t, x, z.scaled(t, y, -1)))
	case n.op == ssa.Mul && isConst:
		return z.fromLinear(t, z.scaled(t, x, c))
	case n.op == ssa.Shl && isConst:
		return z.fromLinear(t, z.scaled(t, x, 1<<(uint64(c)%t.Bits())))
	case n.op == ssa.Xor && isConst && c == -1:
		return z.fromLinear(t, z.sum(t, z.scaled(t, x, -1), y))
	case n.op == ssa.Or && isConst && x.base == none:
		// Compilers spell a sum so if the low bits are known to be zero.
		lowestStepBit := x.step & -x.step
		if c >= 0 && c < lowestStepBit {
			x.offset |= c
			return z.fromLinear(t, x)
		}
	}
	return none
}

func (z *Vectorizer) sum(t ssa.Type, x, y linear) linear {
	base := cmp.Or(x.base, y.base)
	if x.base != none && y.base != none {
		base = z.plain(ssa.Add, t, x.base, y.base)
	}
	return linear{base, x.offset + y.offset, x.step + y.step}
}

func (z *Vectorizer) scaled(t ssa.Type, x linear, factor int64) linear {
	if x.base != none {
		x.base = z.plain(ssa.Mul, t, x.base, z.number(t, factor))
	}
	return linear{x.base, x.offset * factor, x.step * factor}
}
