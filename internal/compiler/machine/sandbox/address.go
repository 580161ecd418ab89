package sandbox

import (
	"errors"

	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An access reaches a memory's base plus index<<scale plus offset.
type access struct {
	memory  int       // or noMemory
	index   ssa.Value // or None
	scale   uint8
	lowHalf bool // only the low 32 bits of the index count
	offset  uint64
	// extended says that the instruction which added the index has cleared its upper bits.
	extended bool
}

// addressOperands returns the base and the index of inst's address. Either may be nil.
func (c *checker) addressOperands(inst *mach.Inst) (base, index *mach.Operand) {
	operands := c.OperandsOf(inst)
	for i := range operands {
		switch operands[i].Field {
		case codegen.InBase:
			base = &operands[i]
		case codegen.InIndex:
			index = &operands[i]
		}
	}
	return base, index
}

// usesSegment reports whether inst computes its whole address in 32 bits, and adds a segment's base.
func (c *checker) usesSegment(inst *mach.Inst) bool {
	return inst.Flags&mach.Wraps != 0 && c.wrapsInSegment
}

// accessOf works out which memory inst reaches, if any, and what it adds to that memory's base.
func (c *checker) accessOf(inst *mach.Inst, base, index *mach.Operand) (access, error) {
	pinned := base != nil && base.Value == ssa.None
	if c.usesSegment(inst) {
		guarded := len(c.Memories) > 0 && (c.isGuarded(&c.Memories[0]) || c.lacksMask())
		if pinned || !c.hasSegment(c.Target) || !guarded {
			return access{}, errors.New("a 32-bit address is not relative to a guarded memory 0")
		}
		return access{memory: 0}, nil // any sum is below 2^32, so its terms do not matter
	}
	a := access{memory: noMemory, scale: inst.Scale, lowHalf: inst.Flags&mach.Wraps != 0, offset: uint64(inst.Disp)}
	if index != nil {
		a.index = index.Value
	}
	switch {
	case base == nil:
		return a, errors.New("an address has no base")
	case !pinned:
		return c.withBase(a, base.Value)
	case base.Loc.Reg() == c.memoryReg && len(c.Memories) > 0:
		a.memory = 0
	case base.Loc.Reg() != c.contextReg || index != nil:
		return a, errors.New("an address is based on a register that holds no memory")
	}
	return a, nil
}

// withBase completes a for a base in an allocated register, which may hold a memory's base with the
// index already added.
func (c *checker) withBase(a access, base ssa.Value) (access, error) {
	var added ssa.Value
	a.memory, added = c.splitHostAddress(base)
	if a.memory == noMemory || added == ssa.None {
		return a, nil
	}
	if a.index != ssa.None {
		return a, errors.New("an address has two indices")
	}
	at, defined := c.definitions[base]
	extended := defined && c.addsLowHalf(&c.Insts[at])
	return access{memory: a.memory, index: added, offset: a.offset, extended: extended}, nil
}
