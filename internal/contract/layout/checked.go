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

// WithoutGuard returns the layout that unguarded code uses in place of c. Such code is for memories
// that the host supplies: nothing that faults follows them, and a call to Go may move them. So it
// checks its bounds as checked code does, but has no use for MemoryMask.
func (c *Context) WithoutGuard() *Context {
	unguarded := c.WithChecks()
	unguarded.Unguarded = true
	return unguarded
}

// HasChecks reports whether c is a result of WithChecks or WithoutGuard.
func (c *Context) HasChecks() bool { return c.memories != contextHeader }
