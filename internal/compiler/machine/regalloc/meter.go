package regalloc

import "github.com/tamarack/tamarack/internal/base/budget"

// The bytes that one of each takes, with what is later made of it.
const (
	liveInBytes   = 16
	linkBytes     = 16
	mappedBytes   = 16
	moveBytes     = 56
	snapshotBytes = 6
)

// instsPerReport is how often allocation calls reportMemory.
const instsPerReport = 64

// reportMemory tells the function's meter, which bounds the compiler's memory, the size of the
// lists that can outgrow the function. The meter already allows for those that have an element
// for each value, instruction or block.
func (a *Allocator) reportMemory() {
	bytes := liveInBytes*int64(a.liveIns) +
		linkBytes*int64(len(a.links)) +
		mappedBytes*int64(len(a.mapped)) +
		moveBytes*int64(len(a.pending)) +
		snapshotBytes*int64(len(a.snapshots))
	a.IR.Meter.Hold(budget.LiveValues, bytes)
}
