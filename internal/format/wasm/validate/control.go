package validate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A frame is an open block.
type frame struct {
	signature   *wasm.FuncType  // if the block has a type index
	result      [1]wasm.ValType // if it has not; zero for none
	floor       uint32          // the height of the stack below it
	localsSet   uint32          // how many locals were set before it
	visit       uint32          // the latest br_table that named it
	op          wasm.Op         // what began its current arm
	unreachable bool
}

func (f *frame) params() []wasm.ValType {
	if f.signature != nil {
		return f.signature.Params
	}
	return nil
}

func (f *frame) results() []wasm.ValType {
	switch {
	case f.signature != nil:
		return f.signature.Results
	case f.result[0] != 0:
		return f.result[:]
	}
	return nil
}

// labelTypes returns what a branch to the block carries.
func (f *frame) labelTypes() []wasm.ValType {
	if f.op == wasm.OpLoop {
		return f.params()
	}
	return f.results()
}

func (c *checker) innermost() *frame { return &c.frames[len(c.frames)-1] }

func (c *checker) label(depth uint32) *frame {
	c.checkIndex("label", depth, len(c.frames))
	return &c.frames[len(c.frames)-1-int(depth)]
}

// open begins a block.
func (c *checker) open(in *wasm.Instr) {
	var signature *wasm.FuncType
	if in.Block.HasIndex {
		signature = c.funcType(in.Block.Index)
	} else {
		c.checkValType(in.Block.Result)
	}
	switch in.Op {
	case wasm.OpIf:
		c.pop1(wasm.I32)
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
	c.frames = append(c.frames, frame{})
	f := c.innermost()
	f.op, f.signature, f.result[0] = in.Op, signature, in.Block.Result
	f.floor, f.localsSet = uint32(c.floor), uint32(len(c.locals.set))
}

// close ends the current arm of a block, and begins the next if there is one.
func (c *checker) close(in *wasm.Instr) {
	f := c.innermost()
	if in.Op != wasm.OpEnd && !in.Op.Continues(f.op) {
		c.malformed("END opcode expected, found %s", in.Op)
	}
	results := f.results()
	if operands := c.stack[c.floor:]; len(operands) > len(results) {
		c.fail("type mismatch: block requires %s but stack has %s", list(results), list(operands))
	}
	if len(results) > 0 {
		c.pop(results...)
	}
	c.locals.keepSet(f.localsSet)

	switch in.Op {
	case wasm.OpElse:
		c.pushAll(f.params())
	case wasm.OpCatch:
		c.pushAll(c.tagParams(in.X))
	case wasm.OpDelegate:
		c.checkIndex("label", in.X, len(c.frames)-1)
		fallthrough
	case wasm.OpEnd:
		if f.op == wasm.OpIf && !c.allMatch(f.params(), results) {
			c.fail("type mismatch: an if without else must give %s but is given %s", list(results), list(f.params()))
		}
		c.pushAll(results)
		if c.frames = c.frames[:len(c.frames)-1]; len(c.frames) > 0 {
			c.floor = int(c.innermost().floor)
		}
		return
	}
	f.op, f.unreachable = in.Op, false
}

// mayBranch checks the operands of a branch that may not be taken. They stay,
// with the types of the label.
func (c *checker) mayBranch(types []wasm.ValType) {
	if len(types) > 0 {
		c.apply(types, types)
	}
}

func (c *checker) brTable(in *wasm.Instr) {
	c.pop1(wasm.I32)
	c.visit++
	types := c.label(in.X).labelTypes()
	c.expect(types)
	for _, depth := range in.Labels {
		f := c.label(depth)
		if f.visit == c.visit {
			continue
		}
		f.visit = c.visit
		other := f.labelTypes()
		if len(other) != len(types) {
			c.fail("type mismatch: br_table's default takes %s but label %d takes %s", list(types), depth, list(other))
		}
		if len(other) > 0 {
			c.expect(other)
		}
	}
	c.unreachable()
}

func (c *checker) tagParams(tag uint32) []wasm.ValType {
	c.checkIndex("tag", tag, len(c.TagTypes))
	return c.Types[c.TagTypes[tag]].Func.Params
}

func (c *checker) checkCatch(clause wasm.Catch) {
	c.buffer = c.buffer[:0]
	if !clause.All {
		c.buffer = append(c.buffer, c.tagParams(clause.Tag)...)
	}
	if clause.Ref {
		c.buffer = append(c.buffer, wasm.Ref(wasm.HeapExn, false))
	}
	if types := c.label(clause.Label).labelTypes(); !c.allMatch(c.buffer, types) {
		c.fail("type mismatch: label %d requires %s but the catch clause gives %s", clause.Label, list(types), list(c.buffer))
	}
}

func (c *checker) throw(in *wasm.Instr) {
	switch in.Op {
	case wasm.OpThrow:
		c.pop(c.tagParams(in.X)...)
	case wasm.OpThrowRef:
		c.pop1(wasm.ExnRef)
	case wasm.OpRethrow:
		if op := c.label(in.X).op; op != wasm.OpCatch && op != wasm.OpCatchAll {
			c.fail("invalid rethrow label %d: expected catch or catch_all but found %s", in.X, op)
		}
	}
	c.unreachable()
}

// callee returns the signature of any call, and pops the operand that picks the
// function, if there is one.
func (c *checker) callee(in *wasm.Instr) *wasm.FuncType {
	c.summary |= Calls
	if in.Op == wasm.OpCall || in.Op == wasm.OpReturnCall {
		c.checkIndex("function", in.X, len(c.FuncTypes))
		c.used.addCalls(in.X, 1)
		return c.Signature(in.X)
	}
	if in.Op == wasm.OpCallRef || in.Op == wasm.OpReturnCallRef {
		signature := c.funcType(in.X)
		c.pop1(refTo(in.X, true))
		return signature
	}
	table, signature := c.table(in.Y), c.funcType(in.X)
	c.checkMatch("the table's element type", table.Elem, wasm.FuncRef)
	c.pop1(table.IndexType())
	c.used.types[in.X] = true
	return signature
}

func (c *checker) tailCall(callee *wasm.FuncType) {
	c.summary |= TailCalls
	if results := c.frames[0].results(); !c.allMatch(callee.Results, results) {
		c.fail("type mismatch: the function returns %s but its tail call returns %s", list(results), list(callee.Results))
	}
	c.pop(callee.Params...)
	c.unreachable()
}
