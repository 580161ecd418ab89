package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// access loads or stores r, as a register plus an offset.
func (e *emitter) access(op a64.Op, size int, r mach.Reg, a address) {
	own := heldOffset(a.offset, size)
	from := e.share(a, a.offset-own)
	next := access{op: op, size: size, reg: r & 31, base: from, offset: own, faults: a.faults}
	mayPair := !a.faults || op.IsLoad() // a pair of stores that faults may have written one half
	if mayPair && e.pair(next) {
		return
	}
	if a.faults {
		e.MarkPosition(a.pos)
	}
	e.Put(op.At(size, r, from, own))
	if mayPair {
		next.end = e.Here()
		e.last = next
	}
}

// This file emits loads and stores. Two in a row that access neighbouring bytes become one ldp
// or stp, by rewriting the first when the second arrives.

// An access is a load or a store at a register plus an offset.
type access struct {
	op        a64.Op
	size      int
	reg, base mach.Reg
	offset    int32
	faults    bool
	end       mach.Mark // the place in the code right after it
}

// prepareStore returns the address of the store i. If the store might straddle the end of its
// memory, it first loads the same bytes, so that any fault comes before a byte is written. See
// select_edge.go.
func (e *emitter) prepareStore(i uint32, store *mach.Inst) address {
	a := e.addressOf(store)
	size := int(store.Size)
	switch edge := edge(store.Cond); {
	case edge == onEitherSide:
		return a
	case edge == maybeAcross && size == 16:
		e.accessAt(i, a64.LdrV, size, scratchVector, a)
	case edge == maybeAcross:
		e.accessAt(i, a64.Ldr, size, a64.ZR, a)
	}
	a.faults = false // the load has faulted, if anything was going to
	return a
}

// accessAt is access for instruction i, which may also add the index itself.
func (e *emitter) accessAt(i uint32, op a64.Op, size int, r mach.Reg, a address) {
	scaleFits := a.sum.scale == 0 || 1<<a.sum.scale == size
	canIndex := a.offset == 0 && a.sum.index != ssa.None && scaleFits
	if !canIndex || e.prefersBase(i, size, a.sum) {
		e.access(op, size, r, a)
		return
	}
	if a.faults {
		e.MarkPosition(a.pos)
	}
	e.Put(op.Indexed(size, r, a.base, a.index, a.sum.extend, a.sum.scale != 0))
}

// prefersBase reports whether the access i should go through a base register though it need not:
// one holds its sum already, or the next instruction accesses the bytes right after it, and the two
// may become a pair.
func (e *emitter) prefersBase(i uint32, size int, s sum) bool {
	if _, found := e.find(s); found {
		return true
	}
	next := &e.Insts[i+1]
	return next.Op == e.Insts[i].Op && int(next.Disp) == size && e.addressOf(next).sum == s
}

// heldOffset returns the part of an offset that an access holds itself: all of it, or its low bits.
// The rest is then a round number, which accesses nearby can share.
func heldOffset(offset int32, size int) int32 {
	if a64.Reaches(offset, size) {
		return offset
	}
	if low := offset & 0xfff; a64.Reaches(low, size) {
		return low
	}
	return offset & 0xff
}

// pairs maps each load and store to the instruction that does two of them.
var pairs = [a64.NumOps]a64.Op{a64.Ldr: a64.Ldp, a64.LdrV: a64.LdpV, a64.Str: a64.Stp, a64.StrV: a64.StpV}

// pair merges next into the instruction before it, if that accesses the neighbouring bytes in the
// same way, and reports whether it did. A pair of loads that faults has the position of its first.
func (e *emitter) pair(next access) bool {
	low, high := e.last, next
	size := next.size
	if low.end != e.Here() || pairs[next.op] == 0 || size < 4 {
		return false
	}
	alike := low.op == next.op && low.size == size && low.base == next.base && low.faults == next.faults
	if !alike {
		return false
	}
	loadsOneRegisterTwice := next.op.IsLoad() && low.reg == next.reg
	changedBase := next.op == a64.Ldr && low.reg == low.base
	if loadsOneRegisterTwice || changedBase {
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
