package opt

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Value numbering replaces an instruction with an equal one that dominates it. Instructions
// are equal if they have the same operation and operands and, where they read memory, the
// same version of it (see forward.go).
//
// The table, Optimizer.slots, is open-addressed and holds the latest of each set of equal
// instructions. It never grows. A search that finds no free slot within maxProbes overwrites
// an entry, which at worst misses an optimization.

const maxProbes = 8

func (o *Optimizer) resetTable() {
	size := 1 << bits.Len(uint(len(o.Insts)))
	o.slots = container.Zeroed(o.slots, size)
}

// hasIdentity are the properties of an instruction that is more than the value it computes.
// It is neither merged with an equal one nor moved.
const hasIdentity = ssa.Writes | ssa.Safepoint | ssa.Pinned

// lookUp returns an earlier value that can replace v. If there is none, it returns the slot
// in which to record v, which is nil if later instructions must not reuse v.
func (o *Optimizer) lookUp(v ssa.Value) (slot *ssa.Value, earlier ssa.Value) {
	inst := o.Inst(v)
	if !o.enabled(Number) || inst.Op.Info().Arity == ssa.List {
		return nil, ssa.None
	}
	if inst.Op.Has(hasIdentity) || inst.Op.Has(ssa.Reads) && !o.isReusableRead(inst) {
		return nil, ssa.None
	}
	if inst.Op == ssa.Reinterpret && o.TypeOf(inst.Args[0]) == ssa.Ref {
		// A collection changes the bits of a reference. It can happen only where the heap's
		// base may change too, so the bits take the version of the region that holds the base.
		o.info(v).version = o.state[runtimeRegion]
	}
	version := o.info(v).version
	start := hashOperation(inst, version)
	for i := range maxProbes {
		slot = &o.slots[(start+i)&(len(o.slots)-1)]
		if *slot == ssa.None {
			break
		}
		if sameOperation(inst, o.Inst(*slot)) && o.values[*slot].version == version {
			return slot, o.reuse(*slot)
		}
	}
	return slot, ssa.None
}

func hashOperation(inst *ssa.Inst, memory version) int {
	const mix = 0x9e3779b97f4a7c15 // 2^64 divided by the golden ratio
	hash := (uint64(inst.Op)<<48 ^ uint64(inst.Args[0])<<24 ^ uint64(inst.Args[1]) ^ uint64(memory)<<36) * mix
	hash = (hash>>32 ^ hash + inst.Imm + uint64(inst.Aux.Bits())<<20) * mix
	return int(hash >> 33)
}

func sameOperation(a, b *ssa.Inst) bool {
	return a.Op == b.Op && a.Args == b.Args && a.Imm == b.Imm && a.Aux == b.Aux && a.Type == b.Type && a.Shape == b.Shape
}

// reuse returns the value to use in place of an instruction that equals the earlier v, or
// None if that instruction should stay.
func (o *Optimizer) reuse(v ssa.Value) ssa.Value {
	home := o.values[v].block
	if !o.graph.Dominates(home, o.block.ID) {
		return ssa.None
	}
	inst := o.Inst(v)
	if isScalarComparison(inst) {
		if holds, known := o.truth(v); known {
			return o.boolean(holds)
		}
	}
	if home != o.block.ID && o.isBetterRecomputed(inst) {
		return ssa.None
	}
	return v
}

// isBetterRecomputed reports whether computing inst again in another block costs less than
// keeping its value in a register, since it usually becomes part of a branch or an address.
func (o *Optimizer) isBetterRecomputed(inst *ssa.Inst) bool {
	switch inst.Op {
	case ssa.Add:
		return inst.Type.IsInt() && o.Insts[inst.Args[1]].Op == ssa.Const
	case ssa.SymbolAddress:
		return true
	}
	// A null check is worth sharing, because the first one's trap makes the others redundant.
	return isScalarComparison(inst) && inst.Shape != ssa.Ref
}

func isScalarComparison(inst *ssa.Inst) bool { return inst.Op.IsComparison() && inst.Type == ssa.I32 }
