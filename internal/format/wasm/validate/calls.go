package validate

import "github.com/tamarack/tamarack/internal/format/wasm"

// resolveCallee returns the signature of the function that a call of any kind invokes. If an
// operand selects the function, it pops that operand.
func (c *exprChecker) resolveCallee(in *wasm.Instr) *wasm.FuncType {
	c.summary |= Calls
	if in.Op == wasm.OpCall || in.Op == wasm.OpReturnCall {
		c.checkIndex("function", in.X, len(c.FuncTypes))
		c.used.addCalls(in.X, 1)
		return c.Signature(in.X)
	}
	if in.Op == wasm.OpCallRef || in.Op == wasm.OpReturnCallRef {
		signature := c.funcType(in.X)
		c.popOne(refTo(in.X, true))
		return signature
	}
	table := c.table(in.Y)
	signature := c.funcType(in.X)
	c.checkMatch("the table's element type", table.Elem, wasm.FuncRef)
	c.popOne(table.IndexType())
	c.used.types[in.X] = true
	return signature
}

// tailCall checks a call that returns its callee's results as the current function's own.
func (c *exprChecker) tailCall(callee *wasm.FuncType) {
	c.require(wasm.TailCalls, c.in.Op.Info().Name) // The table gives return_call_ref only its other feature.
	c.summary |= TailCalls
	results := c.frames[0].results()
	if !c.allMatch(callee.Results, results) {
		c.fail("type mismatch: the function returns %s but its tail call returns %s",
			typeList(results), typeList(callee.Results))
	}
	c.pop(callee.Params...)
	c.markUnreachable()
}
