package layout

// The context of checked code has these fields too, before all that depends on the module.
const (
	// StackLimit is the lowest stack pointer from which code may open a small frame.
	StackLimit = contextHeader + 8*iota
	// YieldFlag is the address of an int64 that is negative while the guest should yield.
	YieldFlag
	// YieldEntry is the code that yields. It keeps all registers.
	YieldEntry
	// MemoryMask has the bits of every address that a 32-bit memory 0 can grow to hold.
	// The memory's reservation covers all that it lets through, and then MemoryGuard.
	MemoryMask

	checkFields = 4 * 8
)

// SmallFrame is the most stack that checked code takes without counting it. Three such
// frames may follow a check: its own, a tail call's arguments and a leaf's.
const SmallFrame = 512

// WithChecks returns the layout that checked code uses in place of c.
func (c *Context) WithChecks() *Context { return newContext(c.counts, contextHeader+checkFields) }

// HasChecks reports whether c is a result of WithChecks.
func (c *Context) HasChecks() bool { return c.memories != contextHeader }
