package arm64

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An instruction adds either an index or an offset to its base, but a guest's address usually has
// both. So the sum of base and index, with any part of the offset that is too large, is computed
// into one of a few base registers, which the allocator does not use.
//
// These registers are a cache: later accesses that need the same sum find it there, and the least
// recently used one is replaced. A sum is identified by the SSA values in it, so it stays valid
// wherever the allocator moves those. A call empties the cache, and a block starts with the sums
// that all its predecessors end with. A loop's header therefore starts with none.

// An address is where an access goes, once registers are allocated.
type address struct {
	base, index mach.Reg
	sum         sum
	offset      int32
	faults      bool
	pos         ssa.Pos
}

// A sum identifies all of an address but a small offset. The zero sum matches no address.
type sum struct {
	base, index ssa.Value
	pinned      mach.Reg // in place of base
	extend      a64.Extend
	scale       uint8
	offset      int32
}

// A base describes what one base register holds.
type base struct {
	sum
	used uint32 // the clock at its latest use
}

type bases [a64.IP0 - firstBaseReg + 1]base

// addresses is the emitter's state for loads and stores.
type addresses struct {
	bases   bases
	clock   uint32     // counts the uses of base registers
	current *ssa.Block // nil in a stub
	atExit  []bases    // by block; empty until the block has been emitted
	last    access     // the latest access, if it may still become half of a pair
}

func (e *emitter) resetAddresses() {
	e.addresses = addresses{atExit: container.Zeroed(e.atExit, len(e.IR.Blocks))}
}

// startLabel starts the block b with the sums that its predecessors agree on or, if b is nil, a
// stub with none.
func (e *emitter) startLabel(b *ssa.Block) {
	if e.current != nil {
		e.atExit[e.current.ID] = e.bases
	}
	e.current = b
	e.bases = bases{}
	e.last = access{}
	if b == nil {
		return
	}
	for n, edge := range b.Preds {
		from := &e.atExit[edge.Block.ID]
		if n == 0 {
			e.bases = *from
		}
		for i := range from {
			if from[i].sum != e.bases[i].sum {
				e.bases[i] = base{}
			}
		}
		if !e.IsPlain(edge.Block, int(edge.Index)) { // the code on the edge may use IP0
			e.forgetIP0()
		}
	}
}

// forgetIP0 drops the sum in IP0, which must be done before that register is used for anything
// else.
func (e *emitter) forgetIP0() { e.bases[a64.IP0-firstBaseReg] = base{} }

func (e *emitter) stackAddress(loc mach.Loc) address {
	offset, fromFramePointer := e.StackOffset(loc)
	if fromFramePointer {
		return address{base: a64.FP, offset: offset}
	}
	return address{base: a64.SP, offset: offset}
}

// addressOf returns the address in inst's operands.
func (e *emitter) addressOf(inst *mach.Inst) address {
	a := address{offset: inst.Disp, faults: inst.Flags&mach.Faults != 0, pos: inst.Pos}
	for _, operand := range e.OperandsOf(inst) {
		r := operand.Loc.Reg()
		switch operand.Field {
		case codegen.InRM:
			return e.stackAddress(operand.Loc)
		case codegen.InBase:
			a.base, a.sum.base = r, operand.Value
			if operand.Value == ssa.None {
				a.sum.pinned = r
			}
		case codegen.InIndex:
			a.index = r
			a.sum.index = operand.Value
			a.sum.scale = inst.Scale
			a.sum.extend = a64.UXTX
			if inst.Flags&mach.Wraps != 0 {
				a.sum.extend = a64.UXTW
			}
		}
	}
	return a
}

// find returns the number of the base register that holds s or else, with false, that of the least
// recently used one.
func (e *emitter) find(s sum) (i int, found bool) {
	for j := range e.bases {
		if e.bases[j].sum == s {
			return j, true
		}
		if e.bases[j].used < e.bases[i].used {
			i = j
		}
	}
	return i, false
}

// share returns a register that holds a, but with the given offset in place of its own. It computes
// that sum unless a base register has it already.
func (e *emitter) share(a address, offset int32) mach.Reg {
	a.sum.offset = offset
	if a.sum.index == ssa.None && offset == 0 {
		return a.base
	}
	if a.base == a64.SP || a.base == a64.FP { // no SSA value identifies these, so they are not cached
		e.AddConst(scratchReg, a.base, int64(offset))
		return scratchReg
	}
	i, found := e.find(a.sum)
	r := firstBaseReg + mach.Reg(i)
	if !found {
		e.computeSum(r, &a)
	}
	e.clock++
	e.bases[i] = base{sum: a.sum, used: e.clock}
	return r
}

// computeSum puts a.sum into r.
func (e *emitter) computeSum(r mach.Reg, a *address) {
	if a.sum.index == ssa.None {
		e.AddConst(r, a.base, int64(a.sum.offset))
		return
	}
	operands := a64.D(r) | a64.N(a.base) | a64.M(a.index)
	if a.sum.extend == a64.UXTW {
		e.Put(a64.AddExt.Of(8) | operands | a64.UXTW.By(uint64(a.sum.scale)))
	} else {
		e.Put(a64.Add.Of(8) | operands | a64.LSL.By(uint64(a.sum.scale)))
	}
	e.AddConst(r, r, int64(a.sum.offset))
}

// resolve returns a register that holds all of a, for the access that comes next.
func (e *emitter) resolve(a address) mach.Reg {
	r := e.share(a, a.offset)
	if a.faults {
		e.MarkPosition(a.pos)
	}
	return r
}
