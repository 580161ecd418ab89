// Package sandbox checks that selected machine code cannot reach beyond a linear memory.
// It knows the rule and how each processor forms an address, and nothing of how lowering
// and selection arrive at one.
//
// The rule: an access to a linear memory adds to that memory's base one of these.
//
//   - In a guarded memory, an index below 2^32 once it is scaled, and an offset that keeps
//     the sum below 2^33. All of that is reserved.
//   - In an unshared memory of whole pages, the lesser of an address and the memory's
//     length, and an offset within the guard that follows it.
//   - An address that was compared with the length less some amount, and an offset of at
//     most that amount. The subtraction must be known not to wrap.
//   - In checked code, which may use neither of the first two, an index and an offset that
//     stay below the memory's minimum; or a masked index and an offset within the guard,
//     after a check of the access's last byte.
//
// That places its first byte, and the guard is longer than any access. A call that copies
// or fills must be dominated by a check of its whole range.
//
// Addresses, the zeros above a 32-bit index and the comparison before a trap are read from
// machine instructions. Beyond that, a register is taken to hold what the IR says of its
// value, within ssa.Func.UpperBound: the back ends' own tests and the allocation checker
// see to that. Indices of tables and arrays are not checked here.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Module is what the rule needs to know of a function's surroundings.
type Module struct {
	Target   *codegen.Target
	Memories []wasm.MemoryType
	Context  *layout.Context
}

// Check returns the first access in f that it cannot prove to follow the rule. The
// registers of f must not be allocated yet.
func Check(m Module, f *mach.Func) error {
	c := checker{Module: m, Func: f, processor: processors[m.Target.Arch], narrow: map[ssa.Value]bool{}}
	c.findDefinitions()
	c.findFacts()
	for _, b := range f.IR.Blocks {
		for i := f.Code[b.ID].Start; i < f.Code[b.ID].End; i++ {
			if err := c.checkInst(&f.Insts[i]); err != nil {
				return fmt.Errorf("sandbox: block %d, instruction %d: %w", b.ID, i, err)
			}
		}
		for _, v := range b.Insts {
			if err := cmp.Or(c.checkBulk(v), c.checkMasked(v)); err != nil {
				return fmt.Errorf("sandbox: block %d, v%d: %w", b.ID, v, err)
			}
		}
	}
	return nil
}

type checker struct {
	Module
	*mach.Func
	processor
	definitions map[ssa.Value]uint32 // the instruction that writes each value
	narrow      map[ssa.Value]bool   // the I32s seen to have zeros above them
	facts
}

func (c *checker) findDefinitions() {
	c.definitions = map[ssa.Value]uint32{}
	for i := range c.Insts {
		for _, o := range c.OperandsOf(&c.Insts[i]) {
			if o.Role != mach.Use {
				c.definitions[o.Value] = uint32(i)
			}
		}
	}
}

// An access reaches a memory's base plus index<<scale plus offset.
type access struct {
	memory  int
	index   ssa.Value // or None
	scale   uint8
	lowHalf bool // only that of the index counts
	offset  uint64
	// extended says that the instruction which added the index has cleared its upper bits.
	extended bool
}

func (c *checker) checkInst(inst *mach.Inst) error {
	var base, index *mach.Operand
	for i, operands := 0, c.OperandsOf(inst); i < len(operands); i++ {
		switch operands[i].Field {
		case codegen.InBase:
			base = &operands[i]
		case codegen.InIndex:
			index = &operands[i]
		}
	}
	if base == nil && index == nil && inst.Flags&mach.Faults == 0 || c.onlyComputes(inst) {
		return nil
	}
	pinned := base != nil && base.Value == ssa.None
	a := access{memory: noMemory, scale: inst.Scale, lowHalf: inst.Flags&mach.Wraps != 0, offset: uint64(inst.Disp)}
	if index != nil {
		a.index = index.Value
	}
	switch {
	case a.lowHalf && c.wrapsInSegment:
		if pinned || !c.hasSegment(c.Target) || len(c.Memories) == 0 || !c.isGuarded(&c.Memories[0]) {
			return errors.New("a 32-bit address is not relative to a guarded memory 0")
		}
		a = access{} // any sum is below 2^32
	case base == nil:
		return errors.New("an address has no base")
	case pinned && base.Loc.Reg() == c.memoryReg && len(c.Memories) > 0:
		a.memory = 0
	case pinned && (base.Loc.Reg() != c.contextReg || index != nil):
		return errors.New("an address is based on a register that holds no memory")
	case !pinned:
		memory, rest := c.splitHostAddress(base.Value)
		if a.memory = memory; memory != noMemory && !c.addTo(&a, rest) {
			return errors.New("an address has two indices")
		}
		if at, defined := c.definitions[base.Value]; defined && rest != ssa.None {
			a.extended = c.addsLowHalf(&c.Insts[at])
		}
	}
	switch linear, faults := a.memory != noMemory, inst.Flags&mach.Faults != 0; {
	case !linear && faults:
		return errors.New("a guest's address is not added to the base of a memory")
	case !linear:
		return nil
	case !faults:
		return errors.New("a fault in this access would not be a trap")
	case inst.Disp < 0 && (inst.Flags&mach.Wraps == 0 || !c.wrapsInSegment):
		return errors.New("the offset is negative")
	}
	return c.checkAccess(a)
}

// addTo makes v, or None, part of a.
func (c *checker) addTo(a *access, v ssa.Value) bool {
	if v != ssa.None && a.index != ssa.None {
		return false
	}
	if v != ssa.None {
		a.index, a.scale, a.lowHalf = v, 0, false
	}
	return true
}

func (c *checker) isGuarded(t *wasm.MemoryType) bool { return isOrdinary(t) && !c.Context.HasChecks() }

func isOrdinary(t *wasm.MemoryType) bool { return !t.Is64 && t.PageShift() == 16 }

func (c *checker) checkAccess(a access) error {
	if a.scale == 0 && !a.lowHalf {
		var constant uint64
		a.index, constant = c.peel(a.index)
		a.offset = saturatingAdd(a.offset, constant)
	}
	t, inst := &c.Memories[a.memory], c.IR.Inst(a.index)
	switch whole := a.scale == 0 && !a.lowHalf && inst.Type == ssa.I64; {
	case whole && inst.Op == ssa.Bound:
		return c.checkCompared(a, t)
	case c.isGuarded(t):
		return c.checkBelow(a, 1<<33, "what is reserved")
	case whole && a.memory == 0 && isOrdinary(t) && c.unmasked(a.index) != ssa.None:
		if a.offset >= layout.MemoryGuard {
			return fmt.Errorf("the offset %d leads beyond the guard", a.offset)
		}
		return nil
	case isOrdinary(t):
		return c.checkBelow(a, t.Min<<16, "the memory's minimum")
	case whole && inst.Op == ssa.Select:
		return c.checkClamped(a, t)
	}
	return fmt.Errorf("an address in memory %d is neither clamped nor checked", a.memory)
}

func (c *checker) checkBelow(a access, limit uint64, name string) error {
	most := uint64(0)
	if a.index != ssa.None {
		if most = c.IR.UpperBound(a.index); a.lowHalf {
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

// checkZerosAbove finds all that may have written the I32 v. Parameters and results have
// their zeros by convention.
func (c *checker) checkZerosAbove(v ssa.Value) error {
	for work := []ssa.Value{v}; len(work) > 0; work = work[1:] {
		v, inst := work[0], c.IR.Inst(work[0])
		if c.narrow[v] || inst.Type != ssa.I32 || inst.Op == ssa.Const {
			continue
		}
		if c.narrow[v] = true; inst.Op == ssa.Phi {
			work = append(work, c.IR.Args(v)...)
			continue
		}
		at, defined := c.definitions[v]
		if def := &c.Insts[at]; !defined || def.Op < codegen.OpEntry && !c.clearsAbove(def) {
			return fmt.Errorf("the index v%d may have bits above its 32", v)
		}
	}
	return nil
}

func (c *checker) checkClamped(a access, t *wasm.MemoryType) error {
	args := c.IR.Args(a.index)
	address, length := args[1], args[2]
	below, above, ordered := c.ordering(args[0], true)
	switch {
	case c.lengthOf(length) != a.memory || !ordered || below != address || above != length || c.Insts[c.definitions[a.index]].Size != 8:
		return fmt.Errorf("v%d is not clamped to the length of memory %d", a.index, a.memory)
	case t.Shared || t.PageShift() != 16 || c.Context.HasChecks():
		return fmt.Errorf("an access at the length of memory %d need not fault", a.memory)
	case a.offset >= layout.MemoryGuard:
		return fmt.Errorf("the offset %d leads beyond the guard", a.offset)
	}
	return nil
}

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
