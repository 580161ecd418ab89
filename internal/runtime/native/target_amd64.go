package native

import (
	"github.com/tamarack/tamarack/internal/compiler/backend/amd64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// Target is what code must be compiled for in order to run here.
var Target = func() *codegen.Target {
	if vmem.CanSetSegment() {
		return amd64.SegmentTarget
	}
	return amd64.Target
}()

// Other systems keep their own data behind GS, so checked code leaves it alone.
var checkedTarget = amd64.Target

func usesSegment() bool { return Target == amd64.SegmentTarget }

const (
	integerArgs, vectorArgs = 6, 8 // the registers that carry arguments and results
	savedRegisters          = 8
	yieldFrame              = 16*16 + 8*word
)
