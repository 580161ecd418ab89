package vectorize

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// These bound the loops that are looked at, and with that the work on each.
const (
	maxBlocks = 32
	maxInsts  = 600
)

// A loop has one entry, one back edge and no loop inside it.
type loop struct {
	blocks      []*ssa.Block // sorted, so from the header to the block with the back edge
	entry, back int          // the indices of those edges in the header's predecessors
}

func (l *loop) header() *ssa.Block { return l.blocks[0] }

func (l *loop) latch() *ssa.Block { return l.blocks[len(l.blocks)-1] }

func (l *loop) contains(b *ssa.Block) bool { return slices.Contains(l.blocks, b) }

// findLoop reports whether header starts a loop of nothing but arithmetic, checks and plain accesses to memory 0.
func (z *Vectorizer) findLoop(header *ssa.Block) bool {
	if len(header.Preds) != 2 || header.Cold {
		return false
	}
	z.entry, z.back = 0, 1
	if header.Preds[0].Block.ID >= header.ID {
		z.entry, z.back = 1, 0
	}
	latch := header.Preds[z.back].Block
	if latch.ID < header.ID || header.Preds[z.entry].Block.ID >= header.ID || !z.isPlain(header) {
		return false
	}
	z.blocks = append(z.blocks[:0], latch)
	size := len(header.Insts)
	for i := 0; i < len(z.blocks); i++ {
		b := z.blocks[i]
		if b == header {
			continue
		}
		size += len(b.Insts)
		if size > maxInsts || len(z.blocks)+len(b.Preds) > maxBlocks || !z.isPlain(b) {
			return false
		}
		for _, e := range b.Preds {
			if e.Block.ID < header.ID || e.Block.ID >= b.ID {
				return false // It is another entry, or another loop.
			}
			if !z.contains(e.Block) {
				z.blocks = append(z.blocks, e.Block)
			}
		}
	}
	slices.SortFunc(z.blocks, func(a, b *ssa.Block) int { return cmp.Compare(a.ID, b.ID) })
	return z.header() == header
}

func (z *Vectorizer) isPlain(b *ssa.Block) bool {
	if len(b.Insts) > maxInsts || len(b.Preds) == 0 {
		return false
	}
	for _, v := range b.Insts {
		switch inst := z.Inst(v); {
		case inst.Type.IsTraced(), inst.Shape.IsTraced():
			return false
		case z.isReport(inst), inst.Op == ssa.TrapIf:
		case inst.Op.IsPlainAccess():
			if inst.Space() != ssa.FirstMemory || z.TypeOf(inst.Args[0]) != ssa.I32 {
				return false
			}
		case inst.Op.Computes(), inst.Op == ssa.Phi, inst.Op == ssa.Select, inst.Op == ssa.Jump, inst.Op == ssa.Branch:
		default:
			return false
		}
	}
	return true
}

// isReport reports whether inst writes a word that only the runtime reads, as it does the fuel that is left.
func (z *Vectorizer) isReport(inst *ssa.Inst) bool {
	return inst.Op == ssa.Store && inst.Space() == ssa.SpaceVolatile && z.Inst(inst.Args[0]).Op == ssa.Context
}

// maxScans bounds the walks over one function, so that one with many loops takes linear time.
const maxScans = 16

// eachOutsideUse shows visit every operand outside the loop that names one of its values. It
// reports false, and does nothing, if the function has had too many walks.
func (z *Vectorizer) eachOutsideUse(visit func(operand *ssa.Value)) bool {
	if z.scans == maxScans {
		return false
	}
	z.scans++
	for _, b := range z.Blocks {
		if b.ID >= z.header().ID && b.ID <= z.latch().ID && z.contains(b) {
			continue
		}
		for _, v := range b.Insts {
			args := z.Args(v)
			for i, arg := range args {
				if z.isInside(arg) {
					visit(&args[i])
				}
			}
		}
	}
	return true
}
