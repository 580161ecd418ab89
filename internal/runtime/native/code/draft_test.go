package code

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// The linker leaves padding as it finds it, and adrp counts pages.
func TestDraftsAreZeroedPagesEvenWhenReused(t *testing.T) {
	if !vmem.CanExecute() {
		t.Skip("skipped: this process may not make memory executable")
	}
	_, _, _, noArena := Arena()
	for _, checked := range []bool{true, noArena != nil} {
		for round, size := range []int{1, 5000, 5000, 5 << 20, 5 << 20, 100, 100} {
			draft := Draft{Checked: checked}
			code, err := draft.Allocate(size)
			if err != nil {
				t.Fatal(err)
			}
			if raw.Start(code)%uintptr(os.Getpagesize()) != 0 || len(code) != size || slices.Max(code) != 0 {
				t.Errorf("checked is %v: %d bytes at %#x, of which the greatest is %d", checked, len(code), raw.Start(code), slices.Max(code))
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
