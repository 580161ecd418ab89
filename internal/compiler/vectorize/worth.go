package vectorize

import "slices"

// A vector loop takes time to compile, more in a large function, and its guard costs the loop's short runs a little.

// leastElements is how many it takes for the vector loops to make up for the guard.
const leastElements = 8

// smallFunction is the most values that a function has which is little more than its loops.
const smallFunction = 400

// weighUp refuses the loops that are not likely to run for long.
func (z *Vectorizer) weighUp() {
	z.require(!slices.ContainsFunc(z.exits, z.isTakenSoon))
	// Producers turn a copy that may be long into memory.copy. Those that are left amid other work,
	// as in a decompressor, are short and often overlap.
	z.require(z.valuesAtFirst <= smallFunction || slices.ContainsFunc(z.roots, z.doesMoreThanCopy))
}

// isTakenSoon reports whether constants say that an exit is taken before vectors would pay.
func (z *Vectorizer) isTakenSoon(e exit) bool {
	const fewElements = 2 * leastElements
	c := z.nodes[e.counter]
	limit, _ := z.linearOf(e.limit)
	distance := c.typ.Signed(uint64(limit.offset - c.imm))
	return limit.base == c.args[0] && magnitude(distance/c.step+1) < fewElements/z.copies
}

func (z *Vectorizer) doesMoreThanCopy(r root) bool {
	n := &z.nodes[r.value]
	return !r.isStore() || n.kind != load || n.step != r.step
}
