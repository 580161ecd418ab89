package validate

// The limits of a valid module, none below that of the JavaScript API. They
// bound the work that one byte of input can ask for, and keep every index and
// every count within an int32.
const (
	MaxTypes        = 1_000_000
	MaxEntries      = 1_000_000 // of functions, tables, memories, globals or tags defined; of imports; of exports
	MaxSegments     = 10_000_000
	MaxSegmentItems = 10_000_000 // of an element segment
	MaxSubtypeDepth = 63
	MaxParams       = 1000
	MaxResults      = 1000
	MaxFields       = 10_000
	MaxFixedArray   = 10_000 // operands of array.new_fixed
	MaxLocals       = 50_000 // with the parameters
	MaxBodySize     = 64 << 20
	// MaxOperands bounds the stack after an instruction with several results.
	MaxOperands = 8 << 20
)
