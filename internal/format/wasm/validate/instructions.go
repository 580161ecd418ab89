package validate

import "github.com/tamarack/tamarack/internal/format/wasm"

// irregularInstr checks an instruction whose type depends on its immediates or its context, so
// that the instruction table cannot give it.
func (c *exprChecker) irregularInstr(in *wasm.Instr) {
	switch in.Op {
	case wasm.OpLocalSet:
		c.popOne(c.setLocal(in.X))
	case wasm.OpLocalTee:
		t := c.setLocal(in.X)
		c.popOne(t)
		c.push(t)
	case wasm.OpGlobalGet:
		c.push(c.global(in.X).Type)
	case wasm.OpGlobalSet:
		global := c.global(in.X)
		if !global.Mutable {
			c.fail("immutable global %d: global.set requires a mutable one", in.X)
		}
		c.popOne(global.Type)
	case wasm.OpDrop:
		c.popAny()
	case wasm.OpSelect:
		c.plainSelect()
	case wasm.OpSelectTyped:
		if in.Type == 0 {
			c.fail("invalid result arity: select requires exactly one type")
		}
		c.checkValType(in.Type)
		c.pop(in.Type, in.Type, wasm.I32)
		c.push(in.Type)

	case wasm.OpBlock, wasm.OpLoop, wasm.OpIf, wasm.OpTry, wasm.OpTryTable:
		c.openBlock(in)
	case wasm.OpElse, wasm.OpCatch, wasm.OpCatchAll, wasm.OpDelegate, wasm.OpEnd:
		c.closeArm(in)
	case wasm.OpUnreachable:
		c.markUnreachable()
	case wasm.OpReturn:
		c.pop(c.frames[0].results()...)
		c.markUnreachable()
	case wasm.OpBr:
		c.pop(c.label(in.X).labelTypes()...)
		c.markUnreachable()
	case wasm.OpBrIf:
		c.popOne(wasm.I32)
		c.mayBranch(c.label(in.X).labelTypes())
	case wasm.OpBrTable:
		c.brTable(in)
	case wasm.OpThrow, wasm.OpThrowRef, wasm.OpRethrow:
		c.throw(in)
	case wasm.OpCall, wasm.OpCallIndirect, wasm.OpCallRef:
		callee := c.resolveCallee(in)
		c.apply(callee.Params, callee.Results)
	case wasm.OpReturnCall, wasm.OpReturnCallIndirect, wasm.OpReturnCallRef:
		c.tailCall(c.resolveCallee(in))

	case wasm.OpMemorySize, wasm.OpMemoryGrow, wasm.OpMemoryFill, wasm.OpMemoryCopy, wasm.OpMemoryInit, wasm.OpDataDrop:
		c.memoryInstr(in)
	case wasm.OpTableGet, wasm.OpTableSet, wasm.OpTableSize, wasm.OpTableGrow, wasm.OpTableFill,
		wasm.OpTableCopy, wasm.OpTableInit, wasm.OpElemDrop:
		c.tableInstr(in)
	case wasm.OpStructNew, wasm.OpStructNewDefault, wasm.OpStructGet, wasm.OpStructGetS, wasm.OpStructGetU, wasm.OpStructSet:
		c.structInstr(in)
	case wasm.OpArrayNew, wasm.OpArrayNewDefault, wasm.OpArrayNewFixed, wasm.OpArrayNewData, wasm.OpArrayNewElem:
		c.newArray(in)
	case wasm.OpArrayGet, wasm.OpArrayGetS, wasm.OpArrayGetU:
		c.readArray(in)
	case wasm.OpArraySet, wasm.OpArrayFill, wasm.OpArrayCopy, wasm.OpArrayInitData, wasm.OpArrayInitElem:
		c.writeArray(in)
	default:
		c.referenceInstr(in)
	}
}

func (c *exprChecker) global(index uint32) *wasm.GlobalType {
	c.checkIndex("global", index, len(c.GlobalTypes))
	return &c.GlobalTypes[index]
}

// plainSelect checks a select that does not state its type.
func (c *exprChecker) plainSelect() {
	c.popOne(wasm.I32)
	second := c.popAny()
	first := c.popAny()
	bothKnown := first != unknown && second != unknown
	hasRef := first.IsRef() || second.IsRef()
	if hasRef || bothKnown && first != second {
		c.fail("type mismatch: select requires two numbers or vectors of one type but stack has %s",
			typeList([]wasm.ValType{first, second}))
	}
	if first == unknown {
		first = second
	}
	c.push(first)
}

// checkExtension makes the checks that only an instruction from a proposal needs: that its feature is
// allowed, and that its lane immediates are in range. The common instructions skip both with one test.
func (c *exprChecker) checkExtension(in *wasm.Instr, info *wasm.OpInfo) {
	c.require(info.Needs, info.Name)
	if info.Lanes != 0 {
		c.checkLane(in.Lane, info.Lanes)
	} else if in.Op == wasm.OpI8x16Shuffle {
		c.checkShuffle(in)
	}
}

func (c *exprChecker) checkShuffle(in *wasm.Instr) {
	// A shuffle has 16 indices, a byte each, into the lanes of its two operands.
	const shuffleLanes = 32
	for shift := 0; shift < 64; shift += 8 {
		c.checkLane(max(uint8(in.Value>>shift), uint8(in.High>>shift)), shuffleLanes)
	}
}

func (c *exprChecker) checkLane(lane, lanes uint8) {
	if lane >= lanes {
		c.fail("invalid lane index %d: %s requires one below %d", lane, c.in.Op, lanes)
	}
}
