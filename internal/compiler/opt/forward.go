package opt

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// Memory is split into regions that never overlap: one for each of the spaces that package ssa
// names, with all linear memories as one. At each point of the walk, each region has a version.
// That is the instruction that last wrote to it, or the block at which paths with different
// versions met. Two reads of one address at one version give the same value, so value numbering
// handles redundant loads by making the version part of its key.
//
// Each store remembers the version that it replaced. Following that chain back, a load skips
// stores that cannot overlap it, and may find the store that wrote its bytes.

// A version is an ssa.Value, or joinVersion plus a block's ID.
type version uint32

const joinVersion version = 1 << 31

type (
	memoryState [ssa.NumRegions]version
	regionSet   uint8 // has a bit for each region
)

// A region's number is its space's distance from ssa.SpaceLinear.
const (
	frozenRegion  = int(ssa.SpaceFrozen - ssa.SpaceLinear)
	runtimeRegion = int(ssa.SpaceRuntime - ssa.SpaceLinear)
	globalRegion  = int(ssa.SpaceGlobal - ssa.SpaceLinear)
)

// everyRegion is what a call or an atomic operation is taken to write. It has even the region
// of ssa.SpaceFixed, because loading such a value again is cheaper than keeping it across a
// call. Only loads from ssa.SpaceFrozen outlast one.
const everyRegion = regionSet(1<<ssa.NumRegions-1) &^ (1 << frozenRegion)

// maxStoresPassed bounds the search back through stores to other addresses.
const maxStoresPassed = 12

type memory struct {
	state      memoryState   // at the current point of the walk
	states     []memoryState // at the end of each block
	loopWrites []regionSet   // by loop, with the loops inside it
}

// regionOf returns the one region that inst reads or writes, if it is a plain
// access.
func regionOf(inst *ssa.Inst) (int, bool) {
	switch inst.Op {
	case ssa.Load, ssa.LoadS, ssa.Store:
		return int(max(inst.Space(), ssa.SpaceLinear) - ssa.SpaceLinear), true
	case ssa.GlobalGet, ssa.GlobalSet:
		return globalRegion, true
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

// isReusableRead reports whether inst reads memory in a way that may be merged or moved.
func (o *Optimizer) isReusableRead(inst *ssa.Inst) bool {
	switch inst.Op {
	case ssa.Load, ssa.LoadS:
		return o.enabled(Forward) && inst.Space() != ssa.SpaceVolatile
	case ssa.GlobalGet:
		return o.enabled(Forward) && !o.enabled(Size) // in wasm, a local.get would be no shorter
	}
	return false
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
	// A loop comes after those inside it, so its set is complete before it joins its parent's.
	for id := 1; id < len(loops); id++ {
		if loops[id].Irreducible {
			o.loopWrites[id] = everyRegion
		}
		o.loopWrites[loops[id].Parent] |= o.loopWrites[id]
	}
}

// enterMemory sets the state at the top of b. A region keeps its version if all forward edges
// agree on it and no loop that b heads writes to it.
func (o *Optimizer) enterMemory(b *ssa.Block) {
	var changed regionSet
	first := true
	for _, e := range b.Preds {
		if cfg.IsBackEdge(e.Block, b) {
			changed |= o.loopWrites[o.graph.LoopOf(b.ID)]
			continue
		}
		incoming := &o.states[e.Block.ID]
		if first {
			o.state = *incoming
			first = false
			continue
		}
		for region, v := range incoming {
			if v != o.state[region] {
				changed |= 1 << region
			}
		}
	}
	if first { // b has no forward edge, so nothing is known
		o.state = memoryState{}
		changed = everyRegion
	}
	o.renew(changed, joinVersion+version(b.ID))
}

// renew gives regions the version v.
func (o *Optimizer) renew(regions regionSet, v version) {
	for region := 0; regions != 0; region, regions = region+1, regions>>1 {
		if regions&1 != 0 {
			o.state[region] = v
		}
	}
}

// write makes v the version of the regions that it writes.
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
		if store.Aux != load.Aux {
			break // another space or global
		}
		if load.Op == ssa.GlobalGet && store.Op == ssa.GlobalSet {
			return store.Args[0]
		}
		if load.Op == ssa.GlobalGet || store.Op != ssa.Store {
			break
		}
		sameAddress := store.Args[0] == load.Args[0] && store.Imm == load.Imm
		if sameAddress && load.Shape.Size() <= store.Shape.Size() {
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
		// The offsets decide.
	case x.Op == ssa.HeapAddress && y.Op == ssa.HeapAddress:
		// Either it is one object, and the offsets decide, or it is two, which do not overlap.
	case x.Op == ssa.Const && y.Op == ssa.Const:
		startA += x.Imm
		startB += y.Imm
	default:
		return false
	}
	// The difference that is negative wraps to a large number, and passes its test.
	return startB-startA >= uint64(a.Shape.Size()) && startA-startB >= uint64(b.Shape.Size())
}

// asLoaded returns what load gives when memory holds the low bytes of x, or None
// if that is not simple to compute.
func (o *Optimizer) asLoaded(x ssa.Value, load *ssa.Inst) ssa.Value {
	from, to := o.TypeOf(x), load.Type
	size := load.Shape.Size()
	whole := size == from.Size() && size == to.Size()
	betweenIntAndFloat := from.IsInt() != to.IsInt() && from.IsFloat() != to.IsFloat()
	switch {
	case whole && from == to:
		return x
	case whole && betweenIntAndFloat:
		return o.unary(ssa.Reinterpret, to, x)
	case !from.IsInt() || !to.IsInt():
		return ssa.None
	case from == ssa.I64 && to == ssa.I32:
		x = o.unary(ssa.WrapI64, to, x)
	case from != to:
		x = o.unary(ssa.ExtendI32U, to, x)
	}
	if load.Op == ssa.LoadS {
		return o.unary(signExtension(load.Shape.Bits()), to, x)
	}
	return o.binaryConst(ssa.And, x, load.Shape.Mask())
}
