package vectorize

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An access that is smaller than its stride, the distance to the next element's, is to a field of a
// struct, such as a colour of a pixel. The vector loop takes a struct of up to 8 bytes for one
// integer, so it needs no shuffles unless that has 3 or 6. A load may then read fields that the scalar loop skips. The
// stores must cover every byte.

var integers = [...]ssa.Type{1: ssa.I8, 2: ssa.I16, 4: ssa.I32, 8: ssa.I64, 16: ssa.V128}

// strideOf returns the bytes from one element to the next, given the step of an iteration.
func (z *Vectorizer) strideOf(step int64) int64 { return magnitude(step) / z.copies }

// joinFields leaves only accesses to whole elements.
func (z *Vectorizer) joinFields() {
	z.markDemanded()
	var loads []node
	for x, n := range z.nodes {
		if n.kind == load && n.step != 0 && z.demands[x] != 0 {
			loads = append(loads, n)
		}
	}
	z.rewritten = container.Zeroed(z.rewritten, len(z.nodes))
	for i, r := range z.roots {
		z.roots[i].value = z.rewrite(r.value, z.rewritten, func(leaf node) id { return z.loadField(leaf, loads) })
	}
	slices.SortStableFunc(z.roots, func(a, b root) int {
		return cmp.Or(cmp.Compare(a.base, b.base), cmp.Compare(a.step, b.step), cmp.Compare(a.offset, b.offset))
	})
	joined := z.roots[:0]
	for rest := z.roots; len(rest) > 0 && !z.refused; {
		r, count := rest[0], 1
		if r.isStore() && r.size != z.strideOf(r.step) {
			r, count = z.storeFields(rest)
		}
		joined = append(joined, r)
		rest = rest[count:]
	}
	z.roots = joined
}

// markDemanded gives a demand of one bit to just the nodes that the roots need.
func (z *Vectorizer) markDemanded() {
	z.demands = container.Zeroed(z.demands, len(z.nodes))
	for _, r := range z.roots {
		z.demands[r.value] = 1
	}
	for x := len(z.nodes) - 1; x > 0; x-- {
		for _, arg := range z.nodes[x].args {
			z.demands[arg] |= z.demands[x]
		}
	}
}

// roundedUp returns the size of the integer that stands for a struct.
func roundedUp(size int64) int64 { return 1 << bits.Len64(uint64(size-1)) }

// structType returns the type that holds a struct of a size, and refuses a size that has none.
func (z *Vectorizer) structType(size int64) ssa.Type {
	z.require(size <= 8 && size != 5 && size != 7)
	if size > 4 {
		return ssa.I64
	}
	return ssa.I32
}

// loadField returns a leaf in terms of a load of its whole struct. That starts at the first field among loads.
func (z *Vectorizer) loadField(leaf node, loads []node) id {
	stride, size := z.strideOf(leaf.step), int64(leaf.shape.Size())
	if leaf.kind != load || size == stride {
		return z.add(leaf)
	}
	t := z.structType(stride)
	if z.refused || size > stride || leaf.typ == ssa.V128 {
		return z.refuse()
	}
	start := leaf.imm
	for _, other := range loads {
		if other.args == leaf.args && other.step == leaf.step && other.imm+stride >= leaf.imm+size {
			start = min(start, other.imm)
		}
	}
	x := z.add(node{kind: load, op: ssa.Load, typ: t, shape: integers[roundedUp(stride)], args: leaf.args, imm: start, step: leaf.step})
	if below := 8 * (leaf.imm - start); below != 0 {
		x = z.binaryNumber(ssa.ShrU, x, below)
	}
	if t == ssa.I64 {
		x = z.unary(ssa.WrapI64, ssa.I32, x)
	}
	switch {
	case size < 4 && leaf.op == ssa.LoadS:
		x = z.unary([...]ssa.Op{1: ssa.Extend8S, 2: ssa.Extend16S}[size], ssa.I32, x)
	case size < 4 && leaf.imm+size < start+roundedUp(stride):
		x = z.binaryNumber(ssa.And, x, int64(leaf.shape.Mask()))
	}
	switch {
	case leaf.typ == ssa.F32:
		return z.unary(ssa.Reinterpret, ssa.F32, x)
	case leaf.typ == ssa.I64 && leaf.op == ssa.LoadS:
		return z.unary(ssa.ExtendI32S, ssa.I64, x)
	case leaf.typ == ssa.I64:
		return z.unary(ssa.ExtendI32U, ssa.I64, x)
	}
	return x
}

// storeFields returns one store for the first of the sorted roots that fill a struct, and their number.
func (z *Vectorizer) storeFields(roots []root) (whole root, count int) {
	whole = roots[0]
	stride := z.strideOf(whole.step)
	t := z.structType(stride)
	for whole.size = 0; whole.size < stride && !z.refused; count++ {
		next := linear{whole.base, whole.offset + whole.size, whole.step}
		if count == len(roots) || roots[count].linear != next || whole.size+roots[count].size > stride {
			z.refuse()
			break
		}
		field := roots[count]
		x := z.asInteger(field.value, t)
		mask := int64(1)<<(8*field.size) - 1
		isLast := whole.size+field.size == stride
		if !isLast && !z.facts[x].within(interval{0, mask}) {
			x = z.binaryNumber(ssa.And, x, mask)
		}
		if count > 0 {
			x = z.binary(ssa.Or, whole.value, z.binaryNumber(ssa.Shl, x, 8*whole.size))
		}
		whole.value = x
		whole.size += field.size
		for i := range z.accesses {
			if z.accesses[i].root == field.access {
				z.accesses[i].root = whole.access
			}
		}
	}
	return whole, count
}

// asInteger returns the low bits of x as a t.
func (z *Vectorizer) asInteger(x id, t ssa.Type) id {
	switch z.nodes[x].typ {
	case t:
		return x
	case ssa.F32:
		return z.asInteger(z.unary(ssa.Reinterpret, ssa.I32, x), t)
	case ssa.I32:
		return z.unary(ssa.ExtendI32U, t, x)
	case ssa.I64:
		return z.unary(ssa.WrapI64, t, x)
	}
	return z.refuse()
}
