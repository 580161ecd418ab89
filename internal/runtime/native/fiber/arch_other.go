//go:build !amd64 && !arm64

package fiber

import "github.com/tamarack/tamarack/internal/contract/layout"

// Nothing runs here, but the control block needs a shape.
const (
	integerArgs, vectorArgs = 6, 8
	alignsStack             = false
	savedRegisters          = 2
	yieldFrame              = 0
)

func (*control) prepareFor(Mode) {}

func enter(*control, *layout.FuncRecord, uintptr, bool) {}

func findStubs(*stubTable) {}
