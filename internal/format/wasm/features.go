package wasm

// opFeatures says which feature brought each run of instructions, from first to last. It fills the
// column Needs of the instruction table.
var opFeatures = [...]struct {
	first, last Op
	needs       Features
}{
	{OpTry, OpCatch, LegacyExceptions},
	{OpThrow, OpThrow, Exceptions | LegacyExceptions},
	{OpRethrow, OpRethrow, LegacyExceptions},
	{OpThrowRef, OpThrowRef, Exceptions},
	{OpReturnCall, OpReturnCallIndirect, TailCalls},
	{OpCallRef, OpReturnCallRef, FunctionReferences},
	{OpDelegate, OpCatchAll, LegacyExceptions},
	{OpSelectTyped, OpSelectTyped, ReferenceTypes},
	{OpTryTable, OpTryTable, Exceptions},
	{OpTableGet, OpTableSet, ReferenceTypes},
	{0xc0, 0xc4, SignExtension},
	{OpRefNull, OpRefFunc, ReferenceTypes},
	{OpRefEq, OpRefEq, GC},
	{OpRefAsNonNull, OpBrOnNonNull, FunctionReferences},
	{gcOps, miscOps - 1, GC},
	{miscOps, OpMemoryInit - 1, SaturatingTrunc},
	{OpMemoryInit, OpTableCopy, BulkMemory},
	{OpTableGrow, OpTableFill, ReferenceTypes},
	{OpI64Add128, OpI64MulWideU, WideArithmetic},
	{vectorOps, vectorOps + 0xff, SIMD},
	{vectorOps + 0x100, atomicOps - 1, RelaxedSIMD},
	{atomicOps, NumOps - 1, Threads},
}

// needs returns the value of op's column Needs.
func (op Op) needs() Features {
	for _, run := range opFeatures {
		if run.first <= op && op <= run.last {
			return run.needs
		}
	}
	return 0
}
