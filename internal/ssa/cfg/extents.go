package cfg

import (
	"math"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Extents remembers, during a walk over the blocks in order, each address's extent: how many
// bytes from it on an earlier access has shown to be in the memory. No memory shrinks, so that
// stays true wherever the access dominates. Only the latest extent of an address is kept.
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

// Reset starts a walk over f. The graph must hold f's dominators.
func (e *Extents) Reset(f *ssa.Func, graph *Graph) {
	e.f = f
	e.graph = graph
	e.known = container.Zeroed(e.known, len(f.Insts))
}

// Proven returns the extent of address in b.
func (e *Extents) Proven(address ssa.Value, b *ssa.Block) uint64 {
	if known := e.known[address]; e.graph.Dominates(known.block, b.ID) {
		return known.bytes
	}
	return 0
}

// Prove records that an access in b has succeeded, and reports whether that raised the extent.
func (e *Extents) Prove(access *ssa.Inst, b *ssa.Block) bool {
	address := access.Args[0]
	end := access.Imm + uint64(access.Shape.Size())
	if end <= e.Proven(address, b) {
		return false
	}
	e.known[address] = extent{b.ID, end}
	return true
}

// FoldSum moves a constant from the 32-bit address of an access in b into its offset, if
// the sum is known to be in a memory and so cannot wrap.
func (e *Extents) FoldSum(access *ssa.Inst, b *ssa.Block) {
	sum := e.f.Inst(access.Args[0])
	if sum.Op != ssa.Add {
		return
	}
	base := sum.Args[0]
	c, ok := e.f.Scalar(sum.Args[1])
	if !ok || c >= e.Proven(base, b) {
		return
	}
	if access.Imm+c <= math.MaxInt32 {
		access.Args[0] = base
		access.Imm += c
	}
}
