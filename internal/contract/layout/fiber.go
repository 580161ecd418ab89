package layout

// A fiber's stack lies in a region of StackRegion bytes that is aligned to its size. So code
// finds all that belongs to the running call from its stack pointer alone, and no context
// says which fiber is running.
const (
	StackRegion = 8 << 20
	// StackFloor is the least offset in the region from which checked code may open a small
	// frame. It is a power of two, so one test of the stack pointer's bits checks that.
	StackFloor = 256 << 10
	// YieldFlag is the offset of the region's last word. It holds the address of an int64
	// that is negative while checked code should yield.
	YieldFlag = StackRegion - 8
)

// SmallFrame is the most stack that checked code takes without counting it. Three such
// frames may follow a check: its own, a tail call's arguments and a leaf's.
const SmallFrame = 512
