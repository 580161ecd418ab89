package fiber

import (
	"golang.org/x/sys/cpu"

	"github.com/tamarack/tamarack/internal/contract/callconv"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

const (
	integerArgs, vectorArgs = callconv.AMD64Integers, callconv.AMD64Vectors
	alignsStack             = callconv.AMD64AlignsStack
	savedRegisters          = 8
	yieldFrame              = vectorFrame + 8*word // what onPreempt pushes
	vectorFrame             = 16*64 + word         // of that, for the vector registers and K1
)

// UsesSegment says that guarded code may address memory 0 through GS, which the way into it
// then sets. Other systems keep their own data behind GS, so checked code leaves it alone.
var UsesSegment = vmem.CanSetSegment()

// UsesAVX512 says that guest code may use the first 16 ZMM registers and K1, which an interruption then
// saves. Processors without VBMI2 are left out, since they slow down for a while after such code.
var UsesAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VBMI2

// prepareFor fills in what only this architecture has.
func (c *control) prepareFor(mode Mode) {
	c.savesZMM = UsesAVX512
	c.segmentMask = 0
	if mode == Guarded && UsesSegment {
		c.segmentMask = ^uint64(0)
	}
}
