package ssa

// A Space is what a memory access addresses: the linear memory of that index,
// through an address of its index type, or one of the regions below, through a
// host address. Accesses to different regions never overlap.
type Space uint32

// MemorySpace returns the Space of the linear memory with the given index.
func MemorySpace(index uint32) Space { return Space(index) }

// FirstMemory is the Space of memory 0, and that of an access that states none.
const FirstMemory Space = 0

// Memory returns the index of a Space that is one linear memory.
func (s Space) Memory() uint32 { return uint32(s) }

// The regions that lowered code addresses. Only an access to a linear memory
// or to SpaceLinear can fault.
const (
	SpaceLinear   Space = 1<<31 + iota // any linear memory
	SpaceFixed                         // never changes, and may be read at any time
	SpaceFrozen                        // never changes, but the address is valid only where it is used
	SpaceRuntime                       // sizes and bases, which only calls change; may be read at any time
	SpaceGlobal                        // mutable globals; may be read at any time
	SpaceTable                         // the elements of tables
	SpaceHeap                          // the fields of objects, and the allocation cursor
	SpaceVolatile                      // changed by other threads, so read anew each time
	endOfSpaces

	// NumRegions counts the regions above.
	NumRegions = int(endOfSpaces - SpaceLinear)
)

// CanFault reports whether an access to space may be out of bounds.
func CanFault(space Space) bool { return space <= SpaceLinear }

// IsKept reports whether inst must run even if its value is unused.
func (inst *Inst) IsKept() bool {
	if inst.Op == Load || inst.Op == LoadS {
		return CanFault(inst.Space())
	}
	return inst.Op.Has(Kept)
}
