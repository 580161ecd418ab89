package opt

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// A table holds the latest instruction of each kind, open-addressed. It does not
// grow: a search that finds no room within maxProbes overwrites an entry, which
// only loses a chance.
type table struct {
	slots []ssa.Value
}

const maxProbes = 8

func (o *Optimizer) resetTable() {
	o.slots = container.Zeroed(o.slots, 1<<bits.Len(uint(len(o.Insts))))
}

// lookUp returns an earlier value that v can be replaced with. Failing that, it
// returns the slot in which later instructions should find v, if any should.
func (o *Optimizer) lookUp(v ssa.Value) (slot *ssa.Value, earlier ssa.Value) {
	inst := o.Inst(v)
	info := inst.Op.Info()
	if o.switches&Number == 0 || info.Arity == ssa.List || info.Flags&(ssa.Writes|ssa.Safepoint|ssa.Pinned) != 0 ||
		info.Flags&ssa.Reads != 0 && !o.isReusableRead(inst) {
		return nil, ssa.None
	}
	if inst.Op == ssa.Reinterpret && o.TypeOf(inst.Args[0]) == ssa.Ref {
		// The bits of a reference last only as long as the heap's base does.
		o.info(v).version = o.state[ssa.SpaceRuntime-ssa.SpaceLinear]
	}
	version := o.info(v).version
	const mix = 0x9e3779b97f4a7c15
	hash := (uint64(inst.Op)<<48 ^ uint64(inst.Args[0])<<24 ^ uint64(inst.Args[1]) ^ uint64(version)<<36) * mix
	hash = (hash>>32 ^ hash + inst.Imm + uint64(inst.Aux.Bits())<<20) * mix
	for i := range maxProbes {
		slot = &o.slots[(int(hash>>33)+i)&(len(o.slots)-1)]
		if *slot == ssa.None {
			break
		}
		if other := o.Inst(*slot); sameOperation(inst, other) && o.values[*slot].version == version {
			return slot, o.reuse(*slot)
		}
	}
	return slot, ssa.None
}

func sameOperation(a, b *ssa.Inst) bool {
	return a.Op == b.Op && a.Args == b.Args && a.Imm == b.Imm && a.Aux == b.Aux && a.Type == b.Type && a.Shape == b.Shape
}

// reuse returns what to use in place of an instruction equal to v, or None.
func (o *Optimizer) reuse(v ssa.Value) ssa.Value {
	home := o.values[v].block
	if !o.graph.Dominates(home, o.block.ID) {
		return ssa.None
	}
	inst := o.Inst(v)
	if inst.Op.IsComparison() && inst.Type == ssa.I32 {
		if holds, known := o.truth(v); known {
			return o.boolean(holds)
		}
	}
	// A null check is worth finding again, for what its trap proves.
	if home != o.block.ID && o.isCheap(inst) && inst.Shape != ssa.Ref {
		return ssa.None
	}
	return v
}

// isCheap reports whether computing inst again costs less than keeping its value
// in a register: it usually becomes part of a branch or an address.
func (o *Optimizer) isCheap(inst *ssa.Inst) bool {
	switch inst.Op {
	case ssa.Add:
		return inst.Type.IsInt() && o.Insts[inst.Args[1]].Op == ssa.Const
	case ssa.SymbolAddress:
		return true
	}
	return inst.Op.IsComparison() && inst.Type == ssa.I32
}

// learnFromEdge records what the only way into b says about a condition.
func (o *Optimizer) learnFromEdge(b *ssa.Block) {
	// The source of a back edge has not been rewritten yet.
	if len(b.Preds) != 1 || cfg.IsBackEdge(b.Preds[0].Block, b) || o.switches&Number == 0 {
		return
	}
	edge := b.Preds[0]
	if branch := o.Inst(edge.Block.Terminator()); branch.Op == ssa.Branch {
		if cond := o.info(branch.Args[0]); edge.Index == 0 {
			cond.nonzeroIn = b.ID + 1
		} else {
			cond.zeroIn = b.ID + 1
		}
	}
}

// truth reports whether cond is known, here, to be zero or not to be.
func (o *Optimizer) truth(cond ssa.Value) (nonzero, known bool) {
	if bits, ok := o.Scalar(cond); ok {
		return bits != 0, true
	}
	info := o.info(cond)
	if info.nonzeroIn != 0 && o.graph.Dominates(info.nonzeroIn-1, o.block.ID) {
		return true, true
	}
	return false, info.zeroIn != 0 && o.graph.Dominates(info.zeroIn-1, o.block.ID)
}

func (o *Optimizer) boolean(holds bool) ssa.Value {
	if holds {
		return o.Const(ssa.I32, 1)
	}
	return o.Const(ssa.I32, 0)
}
