package arm64

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An instruction adds an index or an offset to its base, but a guest's address has
// both. So the sum of base and index, with any part of the offset that is too large,
// goes to one of a few registers that are not allocated, where later accesses find it.
// That lasts up to the next call or loop. Sums are known by the SSA values in them,
// wherever the allocator has moved those since.
//
// Two loads or two stores in a row, of neighbours, become a pair.

// An address is where an access goes, once registers are allocated.
type address struct {
	base, index mach.Reg
	sum         sum
	offset      int32
	faults      bool
	pos         ssa.Pos
}

// A sum is all of an address but a small offset. The zero sum is none.
type sum struct {
	base, index ssa.Value
	pinned      mach.Reg // in place of base
	extend      a64.Extend
	scale       uint8
	offset      int32
}

// A base describes a register that holds a sum.
type base struct {
	sum
	used uint32
}

type bases [a64.IP0 - firstBaseReg + 1]base

type addresses struct {
	bases   bases
	clock   uint32
	current *ssa.Block
	atExit  []bases // by block
	last    access  // if it may still get a partner
}

// An access is a load or a store at a register plus an offset.
type access struct {
	op        a64.Op
	size      int
	reg, base mach.Reg
	offset    int32
	faults    bool
	end       mach.Mark
}

func (e *emitter) resetAddresses() {
	e.addresses = addresses{atExit: container.Zeroed(e.atExit, len(e.IR.Blocks))}
}

// arrive starts a stub, or a block, which takes over the sums that its predecessors
// agree on. One that has not been emitted yet has none.
func (e *emitter) arrive(b *ssa.Block) {
	if e.current != nil {
		e.atExit[e.current.ID] = e.bases
	}
	if e.current, e.bases, e.last = b, (bases{}), (access{}); b == nil {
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
		if !e.IsPlain(edge.Block, int(edge.Index)) {
			e.forgetIP0()
		}
	}
}

// forgetIP0 frees that register for other uses.
func (e *emitter) forgetIP0() { e.bases[a64.IP0-firstBaseReg] = base{} }

func (e *emitter) stackAddress(loc mach.Loc) address {
	offset, fromFramePointer := e.StackOffset(loc)
	if fromFramePointer {
		return address{base: a64.FP, offset: offset}
	}
	return address{base: a64.SP, offset: offset}
}

func (e *emitter) addressOf(inst *mach.Inst) address {
	a := address{offset: inst.Disp, faults: inst.Flags&mach.Faults != 0, pos: inst.Pos}
	for _, operand := range e.OperandsOf(inst) {
		switch r := operand.Loc.Reg(); operand.Field {
		case codegen.InRM:
			return e.stackAddress(operand.Loc)
		case codegen.InBase:
			if a.base, a.sum.base = r, operand.Value; operand.Value == ssa.None {
				a.sum.pinned = r
			}
		case codegen.InIndex:
			a.index, a.sum.index, a.sum.scale, a.sum.extend = r, operand.Value, inst.Scale, a64.UXTX
			if inst.Flags&mach.Wraps != 0 {
				a.sum.extend = a64.UXTW
			}
		}
	}
	return a
}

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

// share returns a register that holds a, but with the given offset in place of its own.
func (e *emitter) share(a address, offset int32) mach.Reg {
	switch a.sum.offset = offset; {
	case a.sum.index == ssa.None && offset == 0:
		return a.base
	case a.base == a64.SP, a.base == a64.FP:
		e.AddConst(scratchReg, a.base, int64(offset))
		return scratchReg
	}
	i, found := e.find(a.sum)
	r, b := firstBaseReg+mach.Reg(i), &e.bases[i]
	if !found {
		*b = base{sum: a.sum}
		from, operands := a.base, a64.D(r)|a64.N(a.base)|a64.M(a.index)
		if a.sum.extend == a64.UXTW {
			e.Put(a64.AddExt.Of(8) | operands | a64.UXTW.By(uint64(a.sum.scale)))
			from = r
		} else if a.sum.index != ssa.None {
			e.Put(a64.Add.Of(8) | operands | a64.LSL.By(uint64(a.sum.scale)))
			from = r
		}
		e.AddConst(r, from, int64(offset))
	}
	e.clock++
	b.used = e.clock
	return r
}

// resolve returns a register that holds all of a, for the access that comes next.
func (e *emitter) resolve(a address) mach.Reg {
	r := e.share(a, a.offset)
	if a.faults {
		e.MarkPosition(a.pos)
	}
	return r
}

// storeAddress returns the address of the store i, which it first reads if it must.
// See select_edge.go.
func (e *emitter) storeAddress(i uint32, store *mach.Inst) address {
	a, size := e.addressOf(store), int(store.Size)
	switch edge := edge(store.Cond); {
	case edge == onEitherSide:
		return a
	case edge == maybeAcross && size == 16:
		e.accessAt(i, a64.LdrV, size, scratchVector, a)
	case edge == maybeAcross:
		e.accessAt(i, a64.Ldr, size, a64.ZR, a)
	}
	a.faults = false
	return a
}

// accessAt is access for instruction i, which may also use its index as it is.
func (e *emitter) accessAt(i uint32, op a64.Op, size int, r mach.Reg, a address) {
	if a.offset != 0 || a.sum.index == ssa.None || a.sum.scale != 0 && 1<<a.sum.scale != size {
		e.access(op, size, r, a)
		return
	}
	next := &e.Insts[i+1]
	if _, found := e.find(a.sum); found || next.Op == e.Insts[i].Op && int(next.Disp) == size && e.addressOf(next).sum == a.sum {
		e.access(op, size, r, a)
		return
	}
	if a.faults {
		e.MarkPosition(a.pos)
	}
	e.Put(op.Indexed(size, r, a.base, a.index, a.sum.extend, a.sum.scale != 0))
}

// access loads or stores r.
func (e *emitter) access(op a64.Op, size int, r mach.Reg, a address) {
	own := a.offset
	if !a64.Reaches(own, size) {
		if own &= 0xfff; !a64.Reaches(own, size) {
			own &= 0xff
		}
	}
	from := e.share(a, a.offset-own)
	next := access{op: op, size: size, reg: r & 31, base: from, offset: own, faults: a.faults}
	mayPair := !a.faults || op < a64.Str
	if mayPair && e.pair(next) {
		return
	}
	if a.faults {
		e.MarkPosition(a.pos)
	}
	e.Put(op.At(size, r, from, own))
	if next.end = e.Here(); mayPair {
		e.last = next
	}
}

var pairs = [a64.NumOps]a64.Op{a64.Ldr: a64.Ldp, a64.LdrV: a64.LdpV, a64.Str: a64.Stp, a64.StrV: a64.StpV}

// pair makes next part of the instruction before it, if it can. A pair of loads that
// faults has the position of its first.
func (e *emitter) pair(next access) bool {
	low, high, size := e.last, next, next.size
	if low.end != e.Here() || low.op != next.op || low.size != size || low.base != next.base || low.faults != next.faults ||
		pairs[next.op] == 0 || size < 4 || next.op < a64.Str && low.reg == next.reg || next.op == a64.Ldr && low.reg == low.base {
		return false
	}
	if high.offset < low.offset {
		low, high = high, low
	}
	if high.offset != low.offset+int32(size) || !a64.PairReaches(low.offset, size) {
		return false
	}
	e.Replace(pairs[next.op].Pair(size, low.reg, high.reg, low.base, low.offset, a64.NoWriteback))
	e.last = access{}
	return true
}
