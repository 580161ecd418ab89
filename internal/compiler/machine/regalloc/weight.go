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

// weigh tells the meter what the lists take that can outgrow the function: it has been
// told of those that have an element for each value, instruction or block.
func (a *Allocator) weigh() {
	a.IR.Meter.Hold(budget.LiveValues, liveInBytes*int64(a.liveIns)+linkBytes*int64(len(a.links))+
		mappedBytes*int64(len(a.mapped))+moveBytes*int64(len(a.pending))+snapshotBytes*int64(len(a.snapshots)))
}
