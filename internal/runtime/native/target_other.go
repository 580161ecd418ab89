//go:build !amd64 && !arm64

package native

import "github.com/tamarack/tamarack/internal/compiler/machine/codegen"

// Target is what code must be compiled for in order to run here.
var Target *codegen.Target

var checkedTarget = Target

func usesSegment() bool { return false }

// Nothing runs here, but the control block needs a shape.
const integerArgs, vectorArgs, savedRegisters, yieldFrame = 6, 8, 1, 0
