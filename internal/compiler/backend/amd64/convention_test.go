package amd64

import (
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/callconv"
)

func TestConventionIsTheOneThatTheRuntimeFollows(t *testing.T) {
	for _, registers := range [][mach.NumClasses][]mach.Reg{Convention.Args, Convention.Results} {
		if len(registers[mach.Integer]) != callconv.AMD64Integers || len(registers[mach.Vector]) != callconv.AMD64Vectors {
			t.Errorf("values go in %v", registers)
		}
	}
	if Convention.AlignsStack != callconv.AMD64AlignsStack || Convention.CallerPops {
		t.Error("the stack is used in another way")
	}
}
