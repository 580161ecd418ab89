package instance

import "sync/atomic"

// Each Call must return a slice of its own, and allocating that takes as long as the call. So the
// slices of many calls are cut from one array. A result that is kept holds at most 2 KiB.

// A resultRoom is such an array.
type resultRoom struct {
	taken atomic.Int64 // may pass its length
	slots []uint64
}

const maxRoom = 256

// newStack returns room for the values of one call, which no other call gets.
func (f *function) newStack() []uint64 {
	need := int64(f.slots)
	size := need
	if room := f.room.Load(); room != nil {
		end := room.taken.Add(need)
		if end <= int64(len(room.slots)) {
			return room.slots[end-need : end : end]
		}
		size = max(need, min(4*int64(len(room.slots)), maxRoom))
	}
	room := &resultRoom{slots: make([]uint64, size)}
	room.taken.Store(need)
	f.room.Store(room)
	return room.slots[:need:need]
}
