package native

import (
	"bytes"
	"os"
	"slices"
	"testing"
)

// The linker leaves padding as it finds it, and adrp counts pages.
func TestDraftsAreZeroedPagesEvenWhenReused(t *testing.T) {
	if !Supported() {
		t.Skip("skipped: native code does not run on this machine")
	}
	for _, checked := range []bool{true, BestMode() != Guarded} {
		for round, size := range []int{1, 5000, 5000, 5 << 20, 5 << 20, 100, 100} {
			draft := Draft{Checked: checked}
			code, err := draft.Allocate(size)
			if err != nil {
				t.Fatal(err)
			}
			if addressOf(code)%uintptr(os.Getpagesize()) != 0 || len(code) != size || slices.Max(code) != 0 {
				t.Errorf("checked is %v: %d bytes at %#x, of which the greatest is %d", checked, len(code), addressOf(code), slices.Max(code))
			}
			copy(code, bytes.Repeat([]byte{1}, size))
			if round%2 == 1 {
				if err := draft.pages.seal(); err != nil {
					t.Fatal(err)
				}
			}
			draft.Discard()
		}
	}
}
