package mach_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

var (
	registers  = [...][]mach.Reg{mach.Integer: {7, 6}, mach.Vector: {16}}
	convention = mach.Convention{Args: registers, Results: registers}
)

func TestAssign(t *testing.T) {
	var p mach.Passing
	for _, c := range []struct {
		params, results []ssa.Type
		want            string
	}{
		{nil, nil, "{[] [] 0 0}"},
		{[]ssa.Type{ssa.I32, ssa.F32, ssa.Ref}, []ssa.Type{ssa.V128, ssa.I64}, "{[r7 r16 r6] [r16 r7] 0 0}"},
		{[]ssa.Type{ssa.F64, ssa.V128, ssa.I32, ssa.F32}, []ssa.Type{ssa.I32}, "{[r16 out0 r7 out16] [r7] 24 24}"},
		{[]ssa.Type{ssa.F64, ssa.V128, ssa.F32}, []ssa.Type{ssa.F32, ssa.F32}, "{[r16 out0 out16] [r16 out16] 24 16}"},
		{[]ssa.Type{ssa.F32, ssa.F32}, []ssa.Type{ssa.V128, ssa.V128, ssa.V128}, "{[r16 out0] [r16 out0 out16] 32 0}"},
	} {
		convention.Assign(&p, c.params, c.results, mach.Outgoing)
		if fmt.Sprint(p) != c.want {
			t.Errorf("%v -> %v is passed as %v, want %s", c.params, c.results, p, c.want)
		}
	}
}

// A tail call relies on this: whatever the parameters, once the callee has popped
// its part the results are in the same places.
func TestResultsDoNotDependOnParameters(t *testing.T) {
	r := rand.New(rand.NewPCG(0, 0))
	types := func() (list []ssa.Type) {
		for range r.IntN(10) {
			list = append(list, ssa.I32+ssa.Type(r.IntN(7)))
		}
		return list
	}
	for range 500 {
		params, results := types(), types()
		var with, without mach.Passing
		convention.Assign(&with, params, results, mach.Incoming)
		convention.Assign(&without, nil, results, mach.Incoming)
		for i, loc := range without.Results {
			if !loc.IsReg() {
				without.Results[i] = mach.At(mach.Incoming, loc.Index()+with.Popped)
			}
		}
		if !slices.Equal(with.Results, without.Results) || with.Area-with.Popped != without.Area {
			t.Fatalf("%v -> %v is passed as %v", params, results, with)
		}
	}
}

func TestRegSet(t *testing.T) {
	s := mach.SetOf(63, 0, 17, 17)
	if got := slices.Collect(s.All); !slices.Equal(got, []mach.Reg{0, 17, 63}) || s.Len() != 3 || !s.Has(63) || s.Has(16) {
		t.Errorf("the set holds %v", got)
	}
}
