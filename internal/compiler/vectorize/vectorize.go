// Package vectorize makes counted inner loops over linear memory work on many elements at once.
//
// # The result
//
// The scalar loop stays as it is. New code before it does as many of its first iterations as it can:
//
//	count the iterations that are sure to be completed
//	guard: all of their accesses are in bounds, none wraps, and none depends on a recent store
//	main loop, on the widest vectors
//	tail loop, on V128
//	leave if that was all; else go on in the scalar loop, with its phis brought up to date
//
// If the guard fails, the scalar loop does everything. So no vector access ever traps, and a trap
// finds memory as it always did. The accesses are ordinary ones all the same, which the sandbox
// confines whatever this package does. Floats are never reassociated or fused.
//
// # Words
//
// A node is an expression of the loop's body. It is uniform if every iteration gives it the same
// value, and a counter if each adds the same step to it. A carried node is a phi that is neither,
// which must be that of a reduction: a sum, or the like, of terms. The roots are the stores and the terms.
//
// A producer may have unrolled the loop, so that one iteration has several copies of each root.
// An element is the work of one copy, and takes one lane. A stream is a set of neighbouring
// accesses that move through memory together. A round is one pass through a vector loop: it does
// whole iterations, in one or more parts of a vector each, and all of its loads precede its stores.
//
// # Files
//
//	loop.go       finds a loop
//	read.go       turns its body into nodes
//	node.go       makes nodes, such that equal ones are the same; linear.go does so for counters
//	idiom.go      recognizes minimum, absolute value and division
//	interval.go   bounds their values
//	roots.go      takes reductions apart, and finds the copies of an unrolled loop
//	worth.go      leaves out the loops that would not gain
//	fields.go     treats a small struct as one element
//	lanes.go      chooses the size of a lane
//	stream.go     groups accesses, and works out which distances between them are unsafe
//	guard.go      emits the count and the guard, with the help of scalar.go
//	version.go    joins the pieces, and round.go emits a vector loop
//	compute.go    emits the vector for a node; memory.go, convert.go and reduce.go have further cases
package vectorize

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Options describe memory 0, which must have 32-bit addresses and be unshared, and the processor.
type Options struct {
	// Vector is the widest type to use.
	Vector ssa.Type
	// Length emits the memory's length in bytes, as an I64. It is never below MinLength.
	Length    func(*ssa.Builder) ssa.Value
	MinLength uint64
}

// A Vectorizer works on one function at a time, reusing its buffers. The zero Vectorizer is ready for use.
type Vectorizer struct {
	ssa.Builder
	options Options
	// refused says that the current loop cannot be vectorized. Each stage may then go on with nonsense.
	refused       bool
	scans         int // of the whole function so far; see maxScans
	valuesAtFirst int // in the function

	loop
	graph
	body
	plan
	guard
	round
}

// Function vectorizes what it can of f, and returns the number of loops. It needs a native function
// without aliases, and finds loops only as far as the blocks are sorted. It leaves no aliases, and
// its new blocks last.
func (z *Vectorizer) Function(f *ssa.Func, options Options) (loops int) {
	z.Func = f
	z.options = options
	z.scans = 0
	z.valuesAtFirst = len(f.Insts)
	for _, header := range f.Blocks {
		if z.findLoop(header) && z.analyze() {
			z.version()
			loops++
		}
	}
	return loops
}

// analyze makes the plan for the current loop, and reports whether there is one.
func (z *Vectorizer) analyze() bool {
	z.Meter.Poll()
	z.Weigh()
	z.refused = false
	z.nodeOf = container.Extended(z.nodeOf, len(z.Insts))
	stages := [...]func(*Vectorizer){
		(*Vectorizer).read, (*Vectorizer).findRoots, (*Vectorizer).reroll, (*Vectorizer).weighUp,
		(*Vectorizer).joinFields, (*Vectorizer).chooseLanes, (*Vectorizer).findStreams,
	}
	for _, stage := range stages {
		stage(z)
		if z.refused {
			return false
		}
	}
	return true
}

// refuse gives the loop up. Its result stands in for any node.
func (z *Vectorizer) refuse() id {
	z.refused = true
	return none
}

// require gives the loop up unless something holds.
func (z *Vectorizer) require(holds bool) { z.refused = z.refused || !holds }
