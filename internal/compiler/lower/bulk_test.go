package lower

import (
	"slices"
	"testing"
)

func TestChunksCoverTheRangeAndStartWithItsEnd(t *testing.T) {
	for size := uint64(1); size <= maxInlineBytes; size++ {
		shape, offsets, n := chunks(size)
		step := uint64(shape.Size())
		if offsets[0]+step != size {
			t.Errorf("size %d: the first chunk ends at %d", size, offsets[0]+step)
		}
		covered := make([]bool, size)
		for _, offset := range offsets[:n] {
			for i := range step {
				covered[offset+i] = true
			}
		}
		if missed := slices.Index(covered, false); missed >= 0 {
			t.Errorf("size %d: no chunk has byte %d", size, missed)
		}
	}
}
