package container

import (
	"slices"
	"testing"
)

func TestResizingReusesStorage(t *testing.T) {
	storage := []int{1, 2, 3, 4}
	filled := Filled(storage[:1], 3, 9)
	if !slices.Equal(filled, []int{9, 9, 9}) || &filled[0] != &storage[0] {
		t.Errorf("Filled gave %v, and left %v in the storage", filled, storage)
	}
	zeroed := Zeroed(filled, 4)
	if !slices.Equal(zeroed, []int{0, 0, 0, 0}) || &zeroed[0] != &storage[0] {
		t.Errorf("Zeroed gave %v, and left %v in the storage", zeroed, storage)
	}
	if grown := Sized(storage, 100); len(grown) != 100 {
		t.Errorf("Sized gave %d elements, want 100", len(grown))
	}
}

func TestExtendedClearsStaleElements(t *testing.T) {
	s := Extended([]int{1, 2, 3}[:1], 3)
	if !slices.Equal(s, []int{1, 0, 0}) {
		t.Errorf("got %v", s)
	}
	if same := Extended(s, 2); len(same) != 3 {
		t.Errorf("Extended shortened the slice to %v", same)
	}
}

func TestPop(t *testing.T) {
	stack := []int{1, 2}
	top := Pop(&stack)
	if top != 2 || !slices.Equal(stack, []int{1}) {
		t.Errorf("popped %d, and left %v", top, stack)
	}
}

func TestArenaCopiesAreIndependent(t *testing.T) {
	var arena Arena[int]
	sizes := []int{0, 1, 2, 1, 1, 50, 3, maxArenaBlock + 1, 2}
	var copies [][]int
	for i, size := range sizes {
		original := Filled(nil, size, i)
		copies = append(copies, arena.Copy(original))
		clear(original)
	}
	for i, s := range copies {
		if !slices.Equal(s, Filled(nil, sizes[i], i)) || cap(s) != len(s) {
			t.Errorf("copy %d was overwritten, or has room to overwrite the next", i)
		}
	}
}

func TestResetArenaAllocatesNothing(t *testing.T) {
	var arena Arena[int]
	round := func() {
		arena.Reset()
		for n := range 100 {
			if s := arena.Make(n); len(s) != 0 || cap(s) != n {
				t.Fatalf("Make(%d) has length %d and capacity %d", n, len(s), cap(s))
			}
		}
	}
	// The latest block doubles until it holds a whole round.
	for range 3 {
		round()
	}
	if allocations := testing.AllocsPerRun(10, round); allocations != 0 {
		t.Errorf("a round makes %v allocations", allocations)
	}
}
