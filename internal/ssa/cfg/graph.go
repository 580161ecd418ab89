// Package cfg analyses control-flow graphs, reducible or not. Nothing in it recurses, and each
// analysis takes close to linear time, since a module may be hostile.
//
// Each analysis is a method of Graph, and they build on each other. Read them in this order:
//
//	order.go        Sort: the depth-first tree and the order of the blocks; it must come first
//	dominators.go   FindDominators
//	loops.go        FindLoops
//	irreducible.go  the part of FindLoops that deals with loops of several entries
//	frequency.go    Estimate, which guesses how often each block runs; it needs FindLoops
//	extents.go      Extents: how far from an address memory is known to reach; it needs FindDominators
package cfg

import "github.com/tamarack/tamarack/internal/ssa"

// A Graph holds the analyses of one function. Sort must come first, and again after any change
// to the edges. The zero Graph is ready for use, and reuses its buffers.
type Graph struct {
	f      *ssa.Func
	tree   []treeNode // the depth-first tree, by preorder number
	number []int32    // by block ID, the preorder number

	dominators
	loops
	frequencies

	// Scratch.
	stack  []cursor
	placed []bool
	sorted []*ssa.Block
	work   []int32
}

// Analyze sorts f's blocks, finds its loops and estimates its frequencies.
func (g *Graph) Analyze(f *ssa.Func) {
	g.Sort(f)
	g.FindLoops()
	g.Estimate()
}

// A span is the range of numbers that a subtree takes when its tree is numbered in preorder.
// With spans, one comparison tells whether a node is below another, in the dominator tree or
// in the tree of loops.
//
// Spans are computed in two sweeps: sizes from the leaves up, and then placeChild from the root down.
type span struct {
	first int32 // the node's own number
	size  int32 // of its subtree, itself included
	free  int32 // the first number that no child has taken yet
}

// leafSpan is the span with which each node starts, and the root keeps its first.
var leafSpan = span{first: 0, size: 1, free: 1}

// placeChild gives child the next numbers of s.
func (s *span) placeChild(child *span) {
	child.first = s.free
	child.free = child.first + 1
	s.free += child.size
}

// contains reports whether the node with the given number is in the subtree.
func (s *span) contains(number int32) bool { return uint32(number-s.first) < uint32(s.size) }
