package callconv

import (
	"fmt"
	"testing"

	"github.com/tamarack/tamarack/internal/ssa"
)

func TestEachClassOverflowsToTheStackByItself(t *testing.T) {
	placer := Placer{Integers: 1, Vectors: 2}
	var got []string
	for _, typ := range []ssa.Type{ssa.I32, ssa.F32, ssa.Ref, ssa.V128, ssa.V128, ssa.F64} {
		index, inRegister := placer.Next(typ)
		got = append(got, fmt.Sprint(index, inRegister))
	}
	const want = "[0 true 0 true 0 false 1 true 16 false 32 false]"
	if fmt.Sprint(got) != want || placer.StackBytes != 40 {
		t.Errorf("got %v and %d bytes, want %s and 40", got, placer.StackBytes, want)
	}
}

func TestResultsEndWhereTheAreaDoes(t *testing.T) {
	for _, c := range []struct {
		arguments, results uint32
		aligns             bool
		size, popped       uint32
	}{
		{24, 8, false, 24, 16},
		{8, 24, false, 24, 0},
		{24, 8, true, 32, 16},
	} {
		if size, popped := Area(c.arguments, c.results, c.aligns); size != c.size || popped != c.popped {
			t.Errorf("%+v: got %d and %d", c, size, popped)
		}
	}
}
