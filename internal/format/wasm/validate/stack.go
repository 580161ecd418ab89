package validate

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

func (c *exprChecker) push(t wasm.ValType) { c.stack = append(c.stack, t) }

// pushAll pushes several types. Only such an instruction can grow the stack faster than the
// code grows, so this is where the stack's height is limited.
func (c *exprChecker) pushAll(types []wasm.ValType) {
	for _, t := range types {
		c.push(t)
	}
	if len(types) > 1 {
		c.checkLimit("operands on the stack", uint64(len(c.stack)), MaxOperands)
		c.reportMemory()
	}
}

// apply pops params and pushes results. Operands of exactly the right types, which is the usual
// case, need no test for subtyping.
func (c *exprChecker) apply(params, results []wasm.ValType) {
	base := len(c.stack) - len(params)
	if base >= c.floor && slices.Equal(params, c.stack[base:]) {
		c.stack = c.stack[:base]
	} else {
		c.pop(params...)
	}
	if len(results) == 1 {
		c.push(results[0])
	} else if len(results) > 1 {
		c.pushAll(results)
	}
}

// pop removes operands of the given types, the last of them from the top.
func (c *exprChecker) pop(types ...wasm.ValType) { c.stack = c.stack[:c.expect(types)] }

// popOne is a faster pop for one operand.
func (c *exprChecker) popOne(t wasm.ValType) {
	if top := len(c.stack) - 1; top >= c.floor && c.stack[top] == t {
		c.stack = c.stack[:top]
	} else {
		c.pop(t)
	}
}

// expect checks that the stack ends in the given types, and returns its height without them.
// In unreachable code, operands that are missing count as present and take no time to check.
func (c *exprChecker) expect(types []wasm.ValType) int {
	base := max(len(c.stack)-len(types), c.floor)
	operands := c.stack[base:]
	missing := len(types) - len(operands)
	underflows := missing > 0 && !c.innermost().unreachable
	if underflows || !c.allMatch(operands, types[missing:]) {
		c.mismatch(typeList(types), operands)
	}
	return base
}

func (c *exprChecker) mismatch(required string, found []wasm.ValType) {
	c.fail("type mismatch: instruction requires %s but stack has %s, at %s", required, typeList(found), c.in.Op)
}

// popAny pops an operand of any type, and returns that type, which may be unknown.
func (c *exprChecker) popAny() wasm.ValType {
	top := len(c.stack) - 1
	if top < c.floor {
		if !c.innermost().unreachable {
			c.mismatch("another operand", nil)
		}
		return unknown
	}
	t := c.stack[top]
	c.stack = c.stack[:top]
	return t
}

// popRef pops a reference of any type, and returns that type, which may be unknownRef.
func (c *exprChecker) popRef() wasm.ValType {
	t := c.popAny()
	if t == unknown {
		return unknownRef
	}
	if !t.IsRef() {
		c.mismatch("a reference", []wasm.ValType{t})
	}
	return t
}

// markUnreachable discards the innermost block's operands, and makes the rest of its arm unreachable.
func (c *exprChecker) markUnreachable() {
	c.stack = c.stack[:c.floor]
	c.innermost().unreachable = true
}
