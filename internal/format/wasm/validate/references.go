package validate

import "github.com/tamarack/tamarack/internal/format/wasm"

func refTo(typeIndex uint32, nullable bool) wasm.ValType {
	return wasm.Ref(wasm.HeapType(typeIndex), nullable)
}

func nonNull(t wasm.ValType) wasm.ValType { return wasm.Ref(t.Heap(), false) }

// referenceInstr checks an instruction that makes, tests or converts a reference.
func (c *exprChecker) referenceInstr(in *wasm.Instr) {
	switch in.Op {
	case wasm.OpRefNull:
		c.checkValType(in.Type)
		c.push(in.Type)
	case wasm.OpRefFunc:
		c.checkIndex("function", in.X, len(c.FuncTypes))
		if !c.referable[in.X] {
			c.fail("undeclared function reference %d: expected an export, a global, a table or a segment to name it", in.X)
		}
		c.used.refFuncs[in.X] = true
		c.push(refTo(c.FuncTypes[in.X], false))
	case wasm.OpRefIsNull:
		c.popRef()
		c.push(wasm.I32)
	case wasm.OpRefAsNonNull:
		t := c.popRef()
		c.push(nonNull(t))
	case wasm.OpRefTest, wasm.OpRefTestNull:
		c.checkCastTarget(in.Type)
		c.popOne(c.top(in.Type))
		c.push(wasm.I32)
	case wasm.OpRefCast, wasm.OpRefCastNull:
		c.checkCastTarget(in.Type)
		c.popOne(c.top(in.Type))
		c.push(in.Type)
	case wasm.OpAnyConvertExtern:
		c.convert(wasm.ExternRef, wasm.HeapAny)
	case wasm.OpExternConvertAny:
		c.convert(wasm.AnyRef, wasm.HeapExtern)
	case wasm.OpBrOnNull:
		types := c.label(in.X).labelTypes()
		t := c.popRef()
		c.mayBranch(types)
		c.push(nonNull(t))
	case wasm.OpBrOnNonNull:
		t := c.popRef()
		c.mayBranchWith(in.X, nonNull(t))
	case wasm.OpBrOnCast, wasm.OpBrOnCastFail:
		c.brOnCast(in)
	default:
		c.fail("unsupported instruction %s", in.Op)
	}
}

// checkCastTarget checks the type that a cast tests for, and notes that the runtime will need it.
func (c *exprChecker) checkCastTarget(t wasm.ValType) {
	c.checkValType(t)
	if !t.Heap().IsAbstract() {
		c.used.types[t.Heap()] = true
	}
}

// convert checks a conversion between the any and extern hierarchies, which keeps nullability.
func (c *exprChecker) convert(from wasm.ValType, to wasm.HeapType) {
	c.expect([]wasm.ValType{from})
	operand := c.popRef()
	c.push(wasm.Ref(to, operand.Nullable()))
}

// mayBranchWith checks a conditional branch that passes a reference of type ref as its last
// operand. If the branch is not taken, that reference is not on the stack.
func (c *exprChecker) mayBranchWith(depth uint32, ref wasm.ValType) {
	types := c.label(depth).labelTypes()
	if len(types) == 0 {
		c.fail("type mismatch: %s gives %s but label %d takes []", c.in.Op, typeList([]wasm.ValType{ref}), depth)
	}
	c.push(ref)
	c.mayBranch(types)
	c.popAny()
}

func (c *exprChecker) brOnCast(in *wasm.Instr) {
	c.checkValType(in.From)
	c.checkCastTarget(in.Type)
	c.checkMatch("the target of the cast", in.Type, in.From)
	c.popOne(in.From)
	// A reference that fails the cast can be null only if the target excludes null.
	failed := wasm.Ref(in.From.Heap(), in.From.Nullable() && !in.Type.Nullable())
	taken, notTaken := in.Type, failed
	if in.Op == wasm.OpBrOnCastFail {
		taken, notTaken = notTaken, taken
	}
	c.mayBranchWith(in.X, taken)
	c.push(notTaken)
}
