package validate

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

func (c *checker) push(t wasm.ValType) { c.stack = append(c.stack, t) }

func (c *checker) pushAll(types []wasm.ValType) {
	for _, t := range types {
		c.push(t)
	}
	if len(types) > 1 {
		c.checkLimit("operands on the stack", uint64(len(c.stack)), MaxOperands)
		c.weigh()
	}
}

// apply pops params and pushes results.
func (c *checker) apply(params, results []wasm.ValType) {
	if base := len(c.stack) - len(params); base >= c.floor && slices.Equal(params, c.stack[base:]) {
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
func (c *checker) pop(types ...wasm.ValType) { c.stack = c.stack[:c.expect(types)] }

func (c *checker) pop1(t wasm.ValType) {
	if top := len(c.stack) - 1; top >= c.floor && c.stack[top] == t {
		c.stack = c.stack[:top]
	} else {
		c.pop(t)
	}
}

// expect checks that the stack ends in the given types, and returns its height
// without them. Unreachable code has whatever it lacks, at no cost.
func (c *checker) expect(types []wasm.ValType) int {
	base := max(len(c.stack)-len(types), c.floor)
	operands := c.stack[base:]
	lacking := len(types) - len(operands)
	if lacking > 0 && !c.innermost().unreachable || !c.allMatch(operands, types[lacking:]) {
		c.mismatch(list(types), operands)
	}
	return base
}

func (c *checker) mismatch(required string, found []wasm.ValType) {
	c.fail("type mismatch: instruction requires %s but stack has %s, at %s", required, list(found), c.in.Op)
}

func (c *checker) popAny() wasm.ValType {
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

func (c *checker) popRef() wasm.ValType {
	t := c.popAny()
	if t == unknown {
		return unknownRef
	}
	if !t.IsRef() {
		c.mismatch("a reference", []wasm.ValType{t})
	}
	return t
}

// unreachable ends the reachable part of the innermost block.
func (c *checker) unreachable() {
	c.stack = c.stack[:c.floor]
	c.innermost().unreachable = true
}
