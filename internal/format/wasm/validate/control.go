package validate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A controlFrame is an open block. A block has one or more arms: else, catch and catch_all each
// end one arm and begin the next.
type controlFrame struct {
	signature   *wasm.FuncType  // the block's type, if it is given by index
	result      [1]wasm.ValType // otherwise its one result, or zero for none
	floor       uint32          // the height of the operand stack below the block's own operands
	localsSet   uint32          // the length of locals.set when the block was opened
	brTableMark uint32          // that of the last br_table that had the block as a target
	op          wasm.Op         // the instruction that began the current arm
	unreachable bool            // the rest of the current arm is unreachable
}

func (f *controlFrame) params() []wasm.ValType {
	if f.signature != nil {
		return f.signature.Params
	}
	return nil
}

func (f *controlFrame) results() []wasm.ValType {
	switch {
	case f.signature != nil:
		return f.signature.Results
	case f.result[0] != 0:
		return f.result[:]
	}
	return nil
}

// labelTypes returns the types of the operands that a branch to the block passes.
func (f *controlFrame) labelTypes() []wasm.ValType {
	if f.op == wasm.OpLoop {
		return f.params()
	}
	return f.results()
}

func (c *exprChecker) innermost() *controlFrame { return &c.frames[len(c.frames)-1] }

// label returns the block that a branch of the given depth targets.
func (c *exprChecker) label(depth uint32) *controlFrame {
	c.checkIndex("label", depth, len(c.frames))
	return &c.frames[len(c.frames)-1-int(depth)]
}

// openBlock checks an instruction that begins a block, and pushes the block's frame.
func (c *exprChecker) openBlock(in *wasm.Instr) {
	var signature *wasm.FuncType
	if in.Block.HasIndex {
		c.require(wasm.MultiValue, "a block with a function type")
		signature = c.funcType(in.Block.Index)
	} else if in.Block.Result != 0 {
		c.checkValType(in.Block.Result)
	}
	switch in.Op {
	case wasm.OpIf:
		c.popOne(wasm.I32)
	case wasm.OpLoop:
		c.summary |= HasLoop
	case wasm.OpTry:
		c.summary |= HasTry
	case wasm.OpTryTable:
		c.summary |= HasTry
		for _, clause := range in.Catches {
			c.checkCatch(clause)
		}
	}
	params := 0
	if signature != nil {
		c.apply(signature.Params, signature.Params)
		params = len(signature.Params)
	}
	c.floor = len(c.stack) - params
	// Filling in the frame where it lies saves copying it.
	c.frames = append(c.frames, controlFrame{})
	f := c.innermost()
	f.op = in.Op
	f.signature = signature
	f.result[0] = in.Block.Result
	f.floor = uint32(c.floor)
	f.localsSet = uint32(len(c.locals.set))
}

// closeArm ends the current arm of the innermost block. It then begins the next arm or, for end
// and delegate, pops the block.
func (c *exprChecker) closeArm(in *wasm.Instr) {
	f := c.innermost()
	if in.Op != wasm.OpEnd && !in.Op.Continues(f.op) {
		c.malformed("END opcode expected, found %s", in.Op)
	}
	results := f.results()
	if operands := c.stack[c.floor:]; len(operands) > len(results) {
		c.fail("type mismatch: block requires %s but stack has %s", typeList(results), typeList(operands))
	}
	if len(results) > 0 {
		c.pop(results...)
	}
	c.locals.truncateSet(f.localsSet)

	switch in.Op {
	case wasm.OpElse:
		c.pushAll(f.params())
	case wasm.OpCatch:
		c.pushAll(c.tagParams(in.X))
	case wasm.OpDelegate:
		c.checkIndex("label", in.X, len(c.frames)-1) // the depth counts from outside the try
		fallthrough
	case wasm.OpEnd:
		if f.op == wasm.OpIf && !c.allMatch(f.params(), results) {
			c.fail("type mismatch: an if without else must give %s but is given %s", typeList(results), typeList(f.params()))
		}
		c.pushAll(results)
		c.frames = c.frames[:len(c.frames)-1]
		if len(c.frames) > 0 {
			c.floor = int(c.innermost().floor)
		}
		return
	}
	f.op = in.Op
	f.unreachable = false
}

// mayBranch checks the operands of a conditional branch. They stay on the stack, but from now
// on have the label's types, which may be less precise.
func (c *exprChecker) mayBranch(types []wasm.ValType) {
	if len(types) > 0 {
		c.apply(types, types)
	}
}

// brTable checks the operands against every target. A target that occurs several times is
// checked once, so that the time is not the table's length times the number of operands.
func (c *exprChecker) brTable(in *wasm.Instr) {
	c.popOne(wasm.I32)
	c.brTableMark++
	types := c.label(in.X).labelTypes()
	c.expect(types)
	for _, depth := range in.Labels {
		f := c.label(depth)
		if f.brTableMark == c.brTableMark {
			continue
		}
		f.brTableMark = c.brTableMark
		other := f.labelTypes()
		if len(other) != len(types) {
			c.fail("type mismatch: br_table's default takes %s but label %d takes %s", typeList(types), depth, typeList(other))
		}
		if len(other) > 0 {
			c.expect(other)
		}
	}
	c.markUnreachable()
}

func (c *exprChecker) tagParams(tag uint32) []wasm.ValType {
	c.checkIndex("tag", tag, len(c.TagTypes))
	return c.Types[c.TagTypes[tag]].Func.Params
}

// checkCatch checks that the label of a try_table's clause takes what the clause passes to it.
func (c *exprChecker) checkCatch(clause wasm.Catch) {
	c.scratch = c.scratch[:0]
	if !clause.All {
		c.scratch = append(c.scratch, c.tagParams(clause.Tag)...)
	}
	if clause.Ref {
		c.scratch = append(c.scratch, wasm.Ref(wasm.HeapExn, false))
	}
	if types := c.label(clause.Label).labelTypes(); !c.allMatch(c.scratch, types) {
		c.fail("type mismatch: label %d requires %s but the catch clause gives %s", clause.Label, typeList(types), typeList(c.scratch))
	}
}

func (c *exprChecker) throw(in *wasm.Instr) {
	switch in.Op {
	case wasm.OpThrow:
		c.pop(c.tagParams(in.X)...)
	case wasm.OpThrowRef:
		c.popOne(wasm.ExnRef)
	case wasm.OpRethrow:
		if op := c.label(in.X).op; op != wasm.OpCatch && op != wasm.OpCatchAll {
			c.fail("invalid rethrow label %d: expected catch or catch_all but found %s", in.X, op)
		}
	}
	c.markUnreachable()
}
