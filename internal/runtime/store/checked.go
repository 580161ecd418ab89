package store

import (
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

func (in *Instance) publishMask() {
	at := in.Module.Layout
	if at.HasChecks() && !at.Unguarded && len(in.Memories) > 0 {
		in.setWord(layout.MemoryMask, min(maskable(in.Memories[0].room())-1, math.MaxUint32))
	}
}

// isOrdinary reports whether native code may rely on a guard or a mask for such a memory.
func isOrdinary(t *wasm.MemoryType) bool { return vmem.Vast && !t.Is64 && t.PageShift() == 16 }

// room returns the bytes that are reserved before the last guard.
func (m *Memory) room() uint64 { return uint64(len(m.data)) - guardSize }

// maskable rounds down to a power of two, and at least to 1.
func maskable(size uint64) uint64 { return 1 << (bits.Len64(size|1) - 1) }

// covering rounds up to a power of two, and at least to a page of memory.
func covering(size uint64) uint64 { return 1 << bits.Len64(max(size, 1<<16)-1) }
