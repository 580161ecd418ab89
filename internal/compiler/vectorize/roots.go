package vectorize

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A plan is what the vector loops do for each element.
type plan struct {
	reductions []reduction
	roots      []root
	copies     int64   // of each root in one iteration; every step stays that of a whole iteration
	iterations int64   // in a round of the main loop
	lane       int     // its size in bytes
	demands    []uint8 // by id; see lanes.go
	isBackward bool    // all of its accesses move down through memory, and so its first lane has the last element
	streams    []stream
	hazards    []hazard

	rewritten []id // scratch for rewrite
}

// A reduction combines a phi with terms, by an operation whose order does not matter.
type reduction struct {
	phi   ssa.Value
	next  id // the phi's value in the next iteration
	op    ssa.Op
	shape ssa.Type
}

// A root is a store, or a term of a reduction.
type root struct {
	value id
	// A store has these.
	linear
	size   int64
	access int // one of the accesses that it stands for
	// A term has these.
	reduction  int
	subtracted bool
}

func (r *root) isStore() bool { return r.size != 0 }

const (
	maxRoots  = 64
	maxCopies = 16
)

func (z *Vectorizer) findRoots() {
	z.reductions, z.roots = z.reductions[:0], z.roots[:0]
	for i, a := range z.accesses {
		z.accesses[i].root = i
		if a.stored != none {
			z.require(z.facts[a.stored].carrier == none)
			z.roots = append(z.roots, root{value: a.stored, linear: a.linear, size: int64(a.shape.Size()), access: i})
		}
	}
	for _, phi := range z.Phis(z.header()) {
		if self := z.nodeOf[phi]; z.nodes[self].kind == carried {
			z.readReduction(phi, self)
		}
	}
	z.require(len(z.roots) > 0 && len(z.roots) <= maxRoots)
}

var reducers = [ssa.NumOps]ssa.Op{
	ssa.Add: ssa.Add, ssa.Sub: ssa.Add, ssa.And: ssa.And, ssa.Or: ssa.Or, ssa.Xor: ssa.Xor,
	ssa.MinS: ssa.MinS, ssa.MinU: ssa.MinU, ssa.MaxS: ssa.MaxS, ssa.MaxU: ssa.MaxU,
}

func (z *Vectorizer) readReduction(phi ssa.Value, self id) {
	next := z.valueNode(z.Args(phi)[z.back])
	n := z.nodes[next]
	r := reduction{phi, next, reducers[n.op], n.shape}
	if n.kind != operation || r.op == ssa.Invalid || n.shape.IsFloat() || n.shape.Lane().IsFloat() {
		z.refuse()
		return
	}
	timesCarried := 0
	var addTerms func(x id, subtracted bool)
	addTerms = func(x id, subtracted bool) {
		switch n := z.nodes[x]; {
		case z.refused:
		case x == self:
			timesCarried++
			z.require(!subtracted && timesCarried == 1)
		case n.kind == operation && reducers[n.op] == r.op && n.shape == r.shape && z.facts[x].varies:
			addTerms(n.args[0], subtracted)
			addTerms(n.args[1], subtracted != (n.op == ssa.Sub))
		default:
			z.roots = append(z.roots, root{value: x, reduction: len(z.reductions), subtracted: subtracted})
			z.require(z.facts[x].carrier == none && len(z.roots) <= maxRoots)
		}
	}
	addTerms(next, false)
	z.require(timesCarried == 1)
	z.reductions = append(z.reductions, r)
}

// reroll finds the most copies that the roots fall into, and keeps the first copy of each.
func (z *Vectorizer) reroll() {
	moves := false
	for _, a := range z.accesses {
		moves = moves || a.step != 0
		z.require(magnitude(a.step) <= maxStep)
	}
	z.require(moves)
	for z.copies = min(maxCopies, int64(len(z.roots))); z.copies > 1 && !z.refused; z.copies-- {
		isUneven := func(a access) bool { return a.step%z.copies != 0 }
		if int64(len(z.roots))%z.copies == 0 && !slices.ContainsFunc(z.accesses, isUneven) && z.storesFit() && z.tryCopies() {
			return
		}
	}
	z.require(z.storesFit())
}

// storesFit is a quick test that rules most numbers of copies out.
func (z *Vectorizer) storesFit() bool {
	return !slices.ContainsFunc(z.roots, func(r root) bool {
		stride := z.strideOf(r.step)
		return stride < r.size || stride > max(r.size, 8)
	})
}

// tryCopies is reroll for one number of copies.
func (z *Vectorizer) tryCopies() bool {
	// next has each root as it would be one element further on.
	isEven := true
	advance := func(leaf node) id {
		isEven = isEven && leaf.step%z.copies == 0
		leaf.imm += leaf.step / z.copies
		if leaf.kind == counter {
			leaf.imm = leaf.typ.Signed(uint64(leaf.imm))
		}
		return z.add(leaf)
	}
	z.rewritten = container.Zeroed(z.rewritten, len(z.nodes))
	next := slices.Clone(z.roots)
	for i, r := range next {
		next[i].value = z.rewrite(r.value, z.rewritten, advance)
		next[i].offset += r.step / z.copies
	}
	var taken uint64 // a bit for each root
	var firsts []root
	leaders := make([]int, len(next))
	for _, i := range z.inOrderOfElements(next) {
		if taken&(1<<i) != 0 {
			continue
		}
		taken |= 1 << i
		leaders[i] = i
		firsts = append(firsts, z.roots[i])
		found := i
		for range z.copies - 1 {
			found = z.findRoot(next[found], taken)
			if found < 0 {
				return false
			}
			taken |= 1 << found
			leaders[found] = i
		}
	}
	if !isEven {
		return false
	}
	for i, r := range z.roots {
		if r.isStore() {
			z.accesses[r.access].root = z.roots[leaders[i]].access
		}
	}
	z.roots = append(z.roots[:0], firsts...)
	return true
}

// inOrderOfElements lists the roots such that each precedes the one that is an element further on, given in next.
func (z *Vectorizer) inOrderOfElements(next []root) []int {
	following := make([]int, len(next)) // how many times one can go on from each
	successors := make([]int, len(next))
	for i := range next {
		successors[i] = z.findRoot(next[i], 1<<i)
	}
	order := make([]int, len(next))
	for i := range order {
		order[i] = i
		for at := successors[i]; at >= 0 && following[i] < len(next); at = successors[at] {
			following[i]++
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return following[j] - following[i] })
	return order
}

// findRoot returns the index of a root like want that is not in a set, or -1.
func (z *Vectorizer) findRoot(want root, taken uint64) int {
	for i, r := range z.roots {
		r.access = want.access
		if r == want && taken&(1<<i) == 0 {
			return i
		}
	}
	return -1
}
