package validate

import "github.com/tamarack/tamarack/internal/format/wasm"

func refTo(typeIndex uint32, nullable bool) wasm.ValType {
	return wasm.Ref(wasm.HeapType(typeIndex), nullable)
}

func nonNull(t wasm.ValType) wasm.ValType { return wasm.Ref(t.Heap(), false) }

// referenceInstr checks an instruction that makes, tests or converts a reference.
func (c *checker) referenceInstr(in *wasm.Instr) {
	switch in.Op {
	case wasm.OpRefNull:
		c.checkValType(in.Type)
		c.push(in.Type)
	case wasm.OpRefFunc:
		c.checkIndex("function", in.X, len(c.FuncTypes))
		if !c.declared[in.X] {
			c.fail("undeclared function reference %d: expected an export, a global, a table or a segment to name it", in.X)
		}
		c.used.refFuncs[in.X] = true
		c.push(refTo(c.FuncTypes[in.X], false))
	case wasm.OpRefIsNull:
		c.popRef()
		c.push(wasm.I32)
	case wasm.OpRefAsNonNull:
		c.push(nonNull(c.popRef()))
	case wasm.OpRefTest, wasm.OpRefTestNull:
		c.checkCastTarget(in.Type)
		c.pop1(c.top(in.Type))
		c.push(wasm.I32)
	case wasm.OpRefCast, wasm.OpRefCastNull:
		c.checkCastTarget(in.Type)
		c.pop1(c.top(in.Type))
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
		c.mayBranchWith(in.X, nonNull(c.popRef()))
	case wasm.OpBrOnCast, wasm.OpBrOnCastFail:
		c.brOnCast(in)
	default:
		c.fail("unsupported instruction %s", in.Op)
	}
}

func (c *checker) checkCastTarget(t wasm.ValType) {
	c.checkValType(t)
	if !t.Heap().IsAbstract() {
		c.used.types[t.Heap()] = true
	}
}

func (c *checker) convert(from wasm.ValType, to wasm.HeapType) {
	c.expect([]wasm.ValType{from})
	c.push(wasm.Ref(to, c.popRef().Nullable()))
}

// mayBranchWith checks a branch that, if taken, adds a reference to its operands.
func (c *checker) mayBranchWith(depth uint32, ref wasm.ValType) {
	types := c.label(depth).labelTypes()
	if len(types) == 0 {
		c.fail("type mismatch: %s gives %s but label %d takes []", c.in.Op, list([]wasm.ValType{ref}), depth)
	}
	c.push(ref)
	c.mayBranch(types)
	c.popAny()
}

func (c *checker) brOnCast(in *wasm.Instr) {
	c.checkValType(in.From)
	c.checkCastTarget(in.Type)
	c.checkMatch("the target of the cast", in.Type, in.From)
	c.pop1(in.From)
	taken, left := in.Type, wasm.Ref(in.From.Heap(), in.From.Nullable() && !in.Type.Nullable())
	if in.Op == wasm.OpBrOnCastFail {
		taken, left = left, taken
	}
	c.mayBranchWith(in.X, taken)
	c.push(left)
}
