package fiber

import (
	"github.com/tamarack/tamarack/internal/contract/callconv"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

const (
	integerArgs, vectorArgs = callconv.AMD64Integers, callconv.AMD64Vectors
	alignsStack             = callconv.AMD64AlignsStack
	savedRegisters          = 8
	yieldFrame              = 16*16 + 8*word // what onPreempt pushes
)

// UsesSegment says that guarded code may address memory 0 through GS, which the way into it
// then sets. Other systems keep their own data behind GS, so checked code leaves it alone.
var UsesSegment = vmem.CanSetSegment()

// prepareFor fills in what only this architecture has.
func (c *control) prepareFor(mode Mode) {
	c.segmentMask = 0
	if mode == Guarded && UsesSegment {
		c.segmentMask = ^uint64(0)
	}
}
