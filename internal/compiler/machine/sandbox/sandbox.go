// Package sandbox verifies that selected machine code cannot reach beyond a linear memory. It knows
// the rule below and how each processor forms an address. It knows nothing of how lowering and
// selection arrive at one, so it does not share their mistakes.
//
// # The rule
//
// A guard is a run of inaccessible pages after a memory. An ordinary memory has 32-bit addresses
// and 64 KiB pages. It is guarded unless the code is checked, that is, has explicit bounds checks.
// An access to a linear memory must add one of the following to that memory's base.
//
//   - In a guarded memory: an index below 2^32 once it is scaled, and an offset that keeps the sum
//     below 2^33. All of that range is reserved.
//   - Clamped, in an unshared memory of 64 KiB pages: the lesser of an address and the memory's
//     length, and an offset within the guard.
//   - Compared: an address that was compared with the length less some amount, and an offset of at
//     most that amount. The subtraction must be known not to wrap.
//   - In checked code, which may use neither of the first two: an index and an offset that stay
//     below the memory's minimum size; or a masked index and an offset within the guard, after a
//     check of the access's last byte.
//
// The rule places the first byte of an access. That is enough, because the guard is longer than any
// access. A call that copies or fills must be dominated by a check of its whole range.
//
// # What is trusted
//
// Addresses, the zeros above a 32-bit index and the comparison before a trap are read from machine
// instructions. Beyond that, a register is taken to hold what the IR says of its value, within
// ssa.Func.UpperBound. The back ends' tests and the allocation checker cover that. Indices of
// tables and arrays are not verified here.
//
// # Files
//
// sandbox.go walks the function. address.go reads an access from a machine instruction, with the
// help of processor.go, and rule.go applies the rule to it. ranges.go covers the accesses that
// depend on a separate check, which facts.go finds. sums.go takes the IR's address arithmetic
// apart.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"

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
			if err := cmp.Or(c.checkBulk(v), c.checkCovered(v)); err != nil {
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
	narrow      map[ssa.Value]bool   // the I32s that checkZerosAbove has visited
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

// checkInst verifies inst if it accesses a linear memory.
func (c *checker) checkInst(inst *mach.Inst) error {
	base, index := c.addressOperands(inst)
	faults := inst.Flags&mach.Faults != 0
	hasAddress := base != nil || index != nil || faults
	if !hasAddress || c.onlyComputes(inst) {
		return nil
	}
	a, err := c.accessOf(inst, base, index)
	if err != nil {
		return err
	}
	switch linear := a.memory != noMemory; {
	case !linear && faults:
		return errors.New("a guest's address is not added to the base of a memory")
	case !linear:
		return nil
	case !faults:
		return errors.New("a fault in this access would not be a trap")
	case inst.Disp < 0 && !c.usesSegment(inst):
		return errors.New("the offset is negative")
	}
	return c.checkAccess(a)
}
