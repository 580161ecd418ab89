package fiber

import (
	"github.com/tamarack/tamarack/internal/contract/callconv"
	"github.com/tamarack/tamarack/internal/runtime/native/code"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

const (
	integerArgs, vectorArgs = callconv.ARM64Integers, callconv.ARM64Vectors
	alignsStack             = callconv.ARM64AlignsStack
	savedRegisters          = 12
	yieldFrame              = 32*16 + 17*word // what onPreempt pushes
)

// prepareFor fills in what only this architecture has.
func (c *control) prepareFor(Mode) { c.noSync = uintptr(raw.Address(&code.EntriesNeedNoSync)) }
