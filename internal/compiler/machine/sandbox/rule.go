package sandbox

import (
	"fmt"
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

const (
	reservedBytes     = 1 << 33 // the address space that a guarded memory takes
	ordinaryPageShift = 16
)

func (c *checker) isGuarded(t *wasm.MemoryType) bool { return isOrdinary(t) && !c.Context.HasChecks() }

// lacksMask reports whether memory 0 is an ordinary one in unguarded code. Then the rule sees only
// that an address has 32 bits, and checkCovered that it is within the memory.
func (c *checker) lacksMask() bool { return c.Context.Unguarded && isOrdinary(&c.Memories[0]) }

func isOrdinary(t *wasm.MemoryType) bool { return !t.Is64 && t.PageShift() == ordinaryPageShift }

// checkAccess picks the case of the rule that a must follow, and applies it.
func (c *checker) checkAccess(a access) error {
	plain := a.scale == 0 && !a.lowHalf
	if plain {
		var constant uint64
		a.index, constant = c.peel(a.index)
		a.offset = saturatingAdd(a.offset, constant)
	}
	t := &c.Memories[a.memory]
	index := c.IR.Inst(a.index)
	whole := plain && index.Type == ssa.I64 // all 64 bits of the index are added as they are
	masked := whole && a.memory == 0 && c.unmasked(a.index) != ssa.None
	switch {
	case whole && index.Op == ssa.Bound:
		return c.checkCompared(a, t)
	case c.isGuarded(t), a.memory == 0 && c.lacksMask():
		return c.checkBelow(a, reservedBytes, "what is reserved")
	case masked && isOrdinary(t):
		return checkWithinGuard(a.offset)
	case isOrdinary(t):
		return c.checkBelow(a, t.Min<<ordinaryPageShift, "the memory's minimum")
	case whole && index.Op == ssa.Select:
		return c.checkClamped(a, t)
	}
	return fmt.Errorf("an address in memory %d is neither clamped nor checked", a.memory)
}

func checkWithinGuard(offset uint64) error {
	if offset >= layout.MemoryGuard {
		return fmt.Errorf("the offset %d leads beyond the guard", offset)
	}
	return nil
}

// checkBelow verifies that the largest possible index, plus the offset, stays below limit.
func (c *checker) checkBelow(a access, limit uint64, name string) error {
	most := uint64(0)
	if a.index != ssa.None {
		most = c.IR.UpperBound(a.index)
		if a.lowHalf {
			most = min(most, math.MaxUint32)
		} else if !a.extended {
			if err := c.checkZerosAbove(a.index); err != nil {
				return err
			}
		}
	}
	if most > math.MaxUint32>>a.scale {
		return fmt.Errorf("the index v%d, shifted by %d, may exceed 32 bits", a.index, a.scale)
	}
	if saturatingAdd(most<<a.scale, a.offset) >= limit {
		return fmt.Errorf("the offset %d may lead beyond %s", a.offset, name)
	}
	return nil
}

// checkZerosAbove verifies that every instruction that may have written v, through any phis,
// cleared the upper half of its register. Parameters and results have their zeros by convention.
func (c *checker) checkZerosAbove(v ssa.Value) error {
	for work := []ssa.Value{v}; len(work) > 0; work = work[1:] {
		v := work[0]
		inst := c.IR.Inst(work[0])
		if c.narrow[v] || inst.Type != ssa.I32 || inst.Op == ssa.Const {
			continue
		}
		c.narrow[v] = true
		if inst.Op == ssa.Phi {
			work = append(work, c.IR.Args(v)...)
			continue
		}
		at, defined := c.definitions[v]
		def := &c.Insts[at]
		cleared := def.Op >= codegen.OpEntry || c.clearsAbove(def)
		if !defined || !cleared {
			return fmt.Errorf("the index v%d may have bits above its 32", v)
		}
	}
	return nil
}

// checkClamped verifies that the index is the lesser of an address and the memory's length, and
// that an access at the length faults.
func (c *checker) checkClamped(a access, t *wasm.MemoryType) error {
	args := c.IR.Args(a.index)
	address, length := args[1], args[2]
	below, above, ordered := c.ordering(args[0], true)
	picksLesser := ordered && below == address && above == length
	picks64Bits := c.Insts[c.definitions[a.index]].Size == 8
	if c.lengthOf(length) != a.memory || !picksLesser || !picks64Bits {
		return fmt.Errorf("v%d is not clamped to the length of memory %d", a.index, a.memory)
	}
	faultsAtLength := !t.Shared && t.PageShift() == ordinaryPageShift && !c.Context.HasChecks()
	if !faultsAtLength {
		return fmt.Errorf("an access at the length of memory %d need not fault", a.memory)
	}
	return checkWithinGuard(a.offset)
}

// checkCompared verifies an index that an ssa.Bound has compared with the memory's length less some
// amount. That subtraction cannot wrap if the amount is below the memory's minimum size, or if an
// earlier check has shown that the length is at least as large.
func (c *checker) checkCompared(a access, t *wasm.MemoryType) error {
	length, negated := c.peel(c.IR.Inst(a.index).Args[1])
	amount := -negated
	switch at, defined := c.definitions[a.index]; {
	case c.lengthOf(length) != a.memory:
		return fmt.Errorf("v%d is not compared with the length of memory %d", a.index, a.memory)
	case a.offset > amount:
		return fmt.Errorf("the offset %d is beyond the %d that was checked", a.offset, amount)
	case amount>>t.PageShift() >= t.Min && !c.holds(a.index, sum{constant: amount}, sum{x: length}):
		return fmt.Errorf("memory %d may be shorter than the %d taken from its length", a.memory, amount)
	case !defined || !c.trapsThenMasks(c.Insts[:at+1]):
		return fmt.Errorf("v%d does not follow a 64-bit comparison and a trap", a.index)
	}
	return nil
}

func saturatingAdd(x, y uint64) uint64 { return x + min(y, ^x) }
