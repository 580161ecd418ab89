package opt

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// Memory is split into regions that never overlap. At each point of the walk a
// region has a version: the instruction that last wrote to it, or the block at
// which different histories met. Two reads of one address at one version are
// the same value.

// A version is an ssa.Value, or joinVersion plus a block's ID.
type version uint32

const joinVersion version = 1 << 31

type (
	memoryState [ssa.NumRegions]version
	regionSet   uint8
)

// What a call leaves alone is also forgotten at one, apart from SpaceFrozen: to
// load it again is cheaper than to keep it across the call.
const everyRegion = regionSet(1<<ssa.NumRegions-1) &^ (1 << (ssa.SpaceFrozen - ssa.SpaceLinear))

// maxStoresPassed bounds the search back through stores to other addresses.
const maxStoresPassed = 12

type memory struct {
	state      memoryState
	states     []memoryState // at the end of each block
	loopWrites []regionSet
}

// regionOf returns the one region that inst reads or writes, if it is a plain
// access.
func regionOf(inst *ssa.Inst) (int, bool) {
	switch inst.Op {
	case ssa.Load, ssa.LoadS, ssa.Store:
		return int(max(inst.Space(), ssa.SpaceLinear) - ssa.SpaceLinear), true
	case ssa.GlobalGet, ssa.GlobalSet:
		return int(ssa.SpaceGlobal - ssa.SpaceLinear), true
	}
	return 0, false
}

func writtenBy(inst *ssa.Inst) regionSet {
	if !inst.Op.Has(ssa.Writes | ssa.Safepoint) {
		return 0
	}
	if region, ok := regionOf(inst); ok {
		return 1 << region
	}
	return everyRegion
}

func (o *Optimizer) isReusableRead(inst *ssa.Inst) bool {
	_, plain := regionOf(inst)
	if !plain || o.switches&Forward == 0 {
		return false
	}
	if inst.Op == ssa.GlobalGet {
		return o.switches&Size == 0
	}
	return inst.Space() != ssa.SpaceVolatile
}

// surveyWrites finds the regions that each loop writes.
func (o *Optimizer) surveyWrites() {
	loops := o.graph.Loops
	o.states = container.Sized(o.states, len(o.Blocks))
	o.loopWrites = container.Zeroed(o.loopWrites, len(loops))
	for _, b := range o.Blocks {
		if loop := o.graph.LoopOf(b.ID); loop != cfg.NoLoop {
			for i := 0; i < len(b.Insts) && o.loopWrites[loop] != everyRegion; i++ {
				o.loopWrites[loop] |= writtenBy(o.Inst(b.Insts[i]))
			}
		}
	}
	for id := 1; id < len(loops); id++ {
		if loops[id].Irreducible {
			o.loopWrites[id] = everyRegion
		}
		o.loopWrites[loops[id].Parent] |= o.loopWrites[id]
	}
}

func (o *Optimizer) enterMemory(b *ssa.Block) {
	changed, first := regionSet(0), true
	for _, e := range b.Preds {
		if cfg.IsBackEdge(e.Block, b) {
			changed |= o.loopWrites[o.graph.LoopOf(b.ID)]
			continue
		}
		incoming := &o.states[e.Block.ID]
		if first {
			o.state, first = *incoming, false
			continue
		}
		for region, v := range incoming {
			if v != o.state[region] {
				changed |= 1 << region
			}
		}
	}
	if first {
		o.state, changed = memoryState{}, everyRegion
	}
	o.renew(changed, joinVersion+version(b.ID))
}

func (o *Optimizer) renew(regions regionSet, v version) {
	for region := 0; regions != 0; region, regions = region+1, regions>>1 {
		if regions&1 != 0 {
			o.state[region] = v
		}
	}
}

func (o *Optimizer) write(v ssa.Value) {
	inst := o.Inst(v)
	if region, ok := regionOf(inst); ok {
		o.info(v).version = o.state[region]
	}
	o.renew(writtenBy(inst), version(v))
}

// forward returns the value that an earlier store left for the load v. Failing
// that, it gives v the oldest version that holds the same bytes.
func (o *Optimizer) forward(v ssa.Value) ssa.Value {
	load := *o.Inst(v)
	if !load.Op.Has(ssa.Reads) || !o.isReusableRead(&load) {
		return ssa.None
	}
	region, _ := regionOf(&load)
	current := o.state[region]
	for i := 0; i < maxStoresPassed && current < joinVersion; i++ {
		store := o.Inst(ssa.Value(current))
		if store.Op == ssa.GlobalSet && load.Op == ssa.GlobalGet && store.Aux == load.Aux {
			return store.Args[0]
		}
		if store.Op != ssa.Store || load.Op == ssa.GlobalGet || store.Aux != load.Aux {
			break
		}
		if store.Args[0] == load.Args[0] && store.Imm == load.Imm && load.Shape.Size() <= store.Shape.Size() {
			if stored := o.asLoaded(store.Args[1], &load); stored != ssa.None {
				return stored
			}
		}
		if !o.disjoint(&load, store) {
			break
		}
		current = o.values[current].version
	}
	o.info(v).version = current
	return ssa.None
}

// disjoint reports whether two accesses to one space cannot overlap.
func (o *Optimizer) disjoint(a, b *ssa.Inst) bool {
	x, y := o.Inst(a.Args[0]), o.Inst(b.Args[0])
	startA, startB := a.Imm, b.Imm
	switch {
	case a.Args[0] == b.Args[0]:
	case x.Op == ssa.HeapAddress && y.Op == ssa.HeapAddress: // the same object, or two that do not overlap
	case x.Op == ssa.Const && y.Op == ssa.Const:
		startA, startB = startA+x.Imm, startB+y.Imm
	default:
		return false
	}
	return startB-startA >= uint64(a.Shape.Size()) && startA-startB >= uint64(b.Shape.Size())
}

// asLoaded returns what load gives when memory holds the low bytes of x, or None
// if that is not simple to compute.
func (o *Optimizer) asLoaded(x ssa.Value, load *ssa.Inst) ssa.Value {
	from, to, size := o.TypeOf(x), load.Type, load.Shape.Size()
	switch {
	case from == to && size == to.Size():
		return x
	case from.IsInt() != to.IsInt() && from.IsFloat() != to.IsFloat() && size == from.Size() && size == to.Size():
		return o.unary(ssa.Reinterpret, to, x)
	case !from.IsInt() || !to.IsInt():
		return ssa.None
	case from == ssa.I64 && to == ssa.I32:
		x = o.unary(ssa.WrapI64, to, x)
	case from != to:
		x = o.unary(ssa.ExtendI32U, to, x)
	}
	if load.Op == ssa.LoadS {
		return o.unary([...]ssa.Op{1: ssa.Extend8S, 2: ssa.Extend16S, 4: ssa.Extend32S}[size], to, x)
	}
	return o.binaryConst(ssa.And, x, load.Shape.Mask())
}
