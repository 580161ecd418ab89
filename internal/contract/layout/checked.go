package layout

// The context of checked code has these fields too, before all that depends on the module.
const (
	// YieldEntry is the code that yields. It keeps all registers.
	YieldEntry = contextHeader + 8*iota
	// MemoryMask has the bits of every address that a 32-bit memory 0 can grow to hold.
	// The memory's reservation covers all that it lets through, and then MemoryGuard.
	MemoryMask

	checkFields = 2 * 8
)

// WithChecks returns the layout that checked code uses in place of c.
func (c *Context) WithChecks() *Context { return newContext(c.counts, contextHeader+checkFields) }

// HasChecks reports whether c is a result of WithChecks.
func (c *Context) HasChecks() bool { return c.memories != contextHeader }
