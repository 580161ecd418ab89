package fiber

import (
	"testing"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

func take(t *testing.T, size uint64, checked bool) *stack {
	t.Helper()
	s, err := takeStack(size, checked)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestStackHasItsSizeAboveTheFloor(t *testing.T) {
	const size = 128 << 10
	s := take(t, size, true)
	defer s.release()
	start := raw.Start(s.region)
	if start%layout.StackRegion != 0 || s.top != start+layout.StackFloor+size-controlSize {
		t.Errorf("the region is at %#x, and the stack's top at %#x", start, s.top)
	}
	// All that checked code may touch must be there.
	*s.word(start + layout.StackFloor - checkedMargin) = 0
	*s.word(s.top - word) = 0
}

func TestOnlyAShallowStackIsReused(t *testing.T) {
	shallow := take(t, layout.StackRegion, true)
	*shallow.word(shallow.top - word) = 1
	shallow.release()
	deep := take(t, layout.StackRegion, true)
	if deep != shallow {
		t.Fatal("a shallow stack was not reused")
	}
	*deep.word(deep.top - shallowStack - word) = 1
	deep.release()
	next := take(t, layout.StackRegion, true)
	defer next.release()
	if next == deep {
		t.Error("a deep stack was reused")
	}
}
