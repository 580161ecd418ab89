package native

import (
	"golang.org/x/sys/cpu"

	"github.com/tamarack/tamarack/internal/compiler/backend/arm64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
)

// Target is what code must be compiled for in order to run here.
var Target = func() *codegen.Target {
	if cpu.ARM64.HasATOMICS {
		return arm64.TargetLSE
	}
	return arm64.Target
}()

var checkedTarget = Target

func usesSegment() bool { return false }

const (
	integerArgs, vectorArgs = 8, 8 // the registers that carry arguments and results
	savedRegisters          = 12
	yieldFrame              = 32*16 + 17*word
)
