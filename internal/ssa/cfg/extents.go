package cfg

import (
	"math"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Extents remembers, on a walk over the blocks in order, how many bytes from each address
// on have been shown to lie in a memory. That stays true, since no memory shrinks.
type Extents struct {
	f     *ssa.Func
	graph *Graph
	known []extent // by value
}

// An extent holds in the blocks that its block dominates.
type extent struct {
	block int32
	bytes uint64
}

// Reset starts on f, whose dominators graph must have found.
func (e *Extents) Reset(f *ssa.Func, graph *Graph) {
	e.f, e.graph, e.known = f, graph, container.Zeroed(e.known, len(f.Insts))
}

// Proven returns the bytes from address on that are known in b.
func (e *Extents) Proven(address ssa.Value, b *ssa.Block) uint64 {
	if known := e.known[address]; e.graph.Dominates(known.block, b.ID) {
		return known.bytes
	}
	return 0
}

// Prove takes an access in b as proof of its bytes, and reports whether that is news.
func (e *Extents) Prove(access *ssa.Inst, b *ssa.Block) bool {
	address, end := access.Args[0], access.Imm+uint64(access.Shape.Size())
	if end <= e.Proven(address, b) {
		return false
	}
	e.known[address] = extent{b.ID, end}
	return true
}

// FoldSum moves a constant from the 32-bit address of an access in b into its offset, if
// the sum is known to be in a memory and so cannot wrap.
func (e *Extents) FoldSum(access *ssa.Inst, b *ssa.Block) {
	if sum := e.f.Inst(access.Args[0]); sum.Op == ssa.Add {
		if c, ok := e.f.Scalar(sum.Args[1]); ok && c < e.Proven(sum.Args[0], b) && access.Imm+c <= math.MaxInt32 {
			access.Args[0], access.Imm = sum.Args[0], access.Imm+c
		}
	}
}
