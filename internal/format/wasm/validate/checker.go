package validate

import (
	"context"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// A checker types expressions in one pass, with a stack of operand types and a
// stack of open blocks. It reuses its storage from one expression to the next,
// and is of no more use after a fault.
type checker struct {
	scope
	ctx       context.Context
	untilPoll int // instructions left before ctx is consulted
	meter     budget.Meter

	reader binary.Reader
	in     wasm.Instr

	stack  []wasm.ValType
	floor  int // the height of the stack below the innermost block
	frames []frame
	locals locals
	visit  uint32         // counts the br_tables seen
	buffer []wasm.ValType // for an operand list that no type spells out

	bodySize int
	summary  Summary
	used     tally
}

const pollInterval = 1 << 14

func newChecker(ctx context.Context, env *environment) *checker {
	return &checker{scope: scope{environment: env}, ctx: ctx, used: newTally(env.Module)}
}

// checkFuncs checks a run of defined functions, and records their summaries.
func (c *checker) checkFuncs(first, limit int) (err error) {
	defer catch(&err)
	c.untilPoll = 0 // so that where it polls does not depend on the batches that c had before
	for i := first; i < limit; i++ {
		f := &c.Funcs[i]
		c.place = place{"function", int(c.Imported[wasm.ExternFunc]) + i, f.Offset}
		c.checkLimit("bytes of code", uint64(len(f.Body.Code)), MaxBodySize)
		c.declareLocals(f)
		c.summary = 0
		c.bodySize = len(f.Body.Code)
		if c.bodySize >= pollInterval {
			c.weigh()
		}
		c.checkExpr(f.Body, frame{op: wasm.OpBlock, signature: &c.Types[f.Type].Func})
		c.Summaries[i] = c.summary
	}
	return nil
}

// checkExpr checks e as the inside of a block that takes no operands.
func (c *checker) checkExpr(e wasm.Expr, outermost frame) {
	c.reader = binary.NewReader(e)
	c.stack, c.floor, c.frames = c.stack[:0], 0, append(c.frames[:0], outermost)
	for in := &c.in; len(c.frames) > 0; {
		if c.untilPoll--; c.untilPoll < 0 {
			c.poll()
		}
		c.offset = c.reader.Offset()
		if err := c.reader.Next(in); err != nil {
			panic(failure{err})
		}

		// The commonest instructions come first, without a jump through a table.
		switch info := in.Op.Info(); {
		case in.Op == wasm.OpLocalGet:
			c.push(c.getLocal(in.X))
		case info.Width != 0:
			c.access(in, info)
		case info.Regular:
			if info.Lanes != 0 || in.Op == wasm.OpI8x16Shuffle {
				c.checkLanes(in, info)
			}
			c.apply(info.Params, info.Results)
		default:
			c.irregular(in)
		}
	}
	if !c.reader.Done() {
		c.offset = c.reader.Offset()
		c.malformed("section size mismatch: expected nothing after the final end")
	}
}

func (c *checker) poll() {
	c.untilPoll = pollInterval
	c.weigh()
	if err := c.ctx.Err(); err != nil {
		panic(failure{err})
	}
}

// weigh tells the meter what the stacks take, and the immediates of one instruction may.
func (c *checker) weigh() {
	const operandBytes, frameBytes, immediateBytes = 16, 64, 12
	c.meter.Hold(budget.Nesting, operandBytes*int64(len(c.stack))+frameBytes*int64(len(c.frames))+immediateBytes*int64(c.bodySize))
}

// irregular checks an instruction whose type depends on its context.
func (c *checker) irregular(in *wasm.Instr) {
	switch in.Op {
	case wasm.OpLocalSet:
		c.pop1(c.setLocal(in.X))
	case wasm.OpLocalTee:
		t := c.setLocal(in.X)
		c.pop1(t)
		c.push(t)
	case wasm.OpGlobalGet:
		c.push(c.global(in.X).Type)
	case wasm.OpGlobalSet:
		global := c.global(in.X)
		if !global.Mutable {
			c.fail("immutable global %d: global.set requires a mutable one", in.X)
		}
		c.pop1(global.Type)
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
		c.open(in)
	case wasm.OpElse, wasm.OpCatch, wasm.OpCatchAll, wasm.OpDelegate, wasm.OpEnd:
		c.close(in)
	case wasm.OpUnreachable:
		c.unreachable()
	case wasm.OpReturn:
		c.pop(c.frames[0].results()...)
		c.unreachable()
	case wasm.OpBr:
		c.pop(c.label(in.X).labelTypes()...)
		c.unreachable()
	case wasm.OpBrIf:
		c.pop1(wasm.I32)
		c.mayBranch(c.label(in.X).labelTypes())
	case wasm.OpBrTable:
		c.brTable(in)
	case wasm.OpThrow, wasm.OpThrowRef, wasm.OpRethrow:
		c.throw(in)
	case wasm.OpCall, wasm.OpCallIndirect, wasm.OpCallRef:
		callee := c.callee(in)
		c.apply(callee.Params, callee.Results)
	case wasm.OpReturnCall, wasm.OpReturnCallIndirect, wasm.OpReturnCallRef:
		c.tailCall(c.callee(in))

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

func (c *checker) global(index uint32) *wasm.GlobalType {
	c.checkIndex("global", index, len(c.GlobalTypes))
	return &c.GlobalTypes[index]
}

func (c *checker) plainSelect() {
	c.pop1(wasm.I32)
	second, first := c.popAny(), c.popAny()
	if first.IsRef() || second.IsRef() || first != second && first != unknown && second != unknown {
		c.fail("type mismatch: select requires two numbers or vectors of one type but stack has %s", list([]wasm.ValType{first, second}))
	}
	if first == unknown {
		first = second
	}
	c.push(first)
}

func (c *checker) checkLanes(in *wasm.Instr, info *wasm.OpInfo) {
	if in.Op != wasm.OpI8x16Shuffle {
		c.checkLane(in.Lane, info.Lanes)
		return
	}
	for shift := 0; shift < 64; shift += 8 {
		c.checkLane(max(uint8(in.Value>>shift), uint8(in.High>>shift)), 32)
	}
}

func (c *checker) checkLane(lane, lanes uint8) {
	if lane >= lanes {
		c.fail("invalid lane index %d: %s requires one below %d", lane, c.in.Op, lanes)
	}
}
