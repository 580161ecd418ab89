package validate

import (
	"context"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// An exprChecker checks function bodies and constant expressions. It reuses its storage from
// one expression to the next, and must not be used again after a fault.
type exprChecker struct {
	itemChecker
	ctx       context.Context
	untilPoll int // the instructions left before ctx is consulted again
	meter     budget.Meter

	reader binary.Reader
	in     wasm.Instr // the instruction being checked

	stack       []wasm.ValType // the operand stack
	floor       int            // a copy of the innermost frame's floor, which every pop consults
	frames      []controlFrame // the control stack; frames[0] is the whole expression
	locals      locals
	brTableMark uint32         // a number that is different for each br_table
	scratch     []wasm.ValType // room to build a list of operand types

	bodySize int     // of the current function, in bytes
	summary  Summary // of the current function
	used     tally   // by all the functions that this checker has seen
}

// pollInterval is the number of instructions between checks for cancellation and of memory.
const pollInterval = 1 << 14

func newExprChecker(ctx context.Context, env *environment) *exprChecker {
	return &exprChecker{itemChecker: itemChecker{environment: env}, ctx: ctx, used: newTally(env.Module)}
}

// checkFuncs checks the defined functions from first up to limit, and records their summaries.
func (c *exprChecker) checkFuncs(first, limit int) (err error) {
	defer recoverFailure(&err)
	// Each batch starts with a poll, so the places of the polls, and with them any error
	// about memory, do not depend on which batches this worker had before.
	c.untilPoll = 0
	for i := first; i < limit; i++ {
		f := &c.Funcs[i]
		c.place = place{kind: "function", index: int(c.Imported[wasm.ExternFunc]) + i, offset: f.Offset}
		c.checkLimit("bytes of code", uint64(len(f.Body.Code)), MaxBodySize)
		c.declareLocals(f)
		c.summary = 0
		c.bodySize = len(f.Body.Code)
		if c.bodySize >= pollInterval {
			c.reportMemory()
		}
		c.checkExpr(f.Body, controlFrame{op: wasm.OpBlock, signature: &c.Types[f.Type].Func})
		c.Summaries[i] = c.summary
	}
	return nil
}

// checkExpr checks e as the inside of a block that takes no operands.
func (c *exprChecker) checkExpr(e wasm.Expr, outermost controlFrame) {
	c.reader = binary.NewReader(e)
	c.stack = c.stack[:0]
	c.floor = 0
	c.frames = append(c.frames[:0], outermost)
	in := &c.in
	for len(c.frames) > 0 {
		c.untilPoll--
		if c.untilPoll < 0 {
			c.poll()
		}
		c.offset = c.reader.Offset()
		if err := c.reader.Next(in); err != nil {
			panic(failure{err})
		}

		// The most common instructions are tested first, which spares them an indirect jump.
		info := in.Op.Info()
		switch {
		case in.Op == wasm.OpLocalGet:
			c.push(c.getLocal(in.X))
		case info.Width != 0:
			c.memoryAccess(in, info)
		case info.Regular:
			if info.Needs != 0 {
				c.checkExtension(in, info)
			}
			c.apply(info.Params, info.Results)
		default:
			if info.Needs != 0 {
				c.checkExtension(in, info)
			}
			c.irregularInstr(in)
		}
	}
	if !c.reader.Done() {
		c.offset = c.reader.Offset()
		c.malformed("section size mismatch: expected nothing after the final end")
	}
}

// poll stops the check if it has been cancelled or takes too much memory.
func (c *exprChecker) poll() {
	c.untilPoll = pollInterval
	c.reportMemory()
	if err := c.ctx.Err(); err != nil {
		panic(failure{err})
	}
}

// reportMemory tells the meter how much the two stacks take, and how much the immediates of one
// instruction could: a br_table or a try_table may be as long as the body.
func (c *exprChecker) reportMemory() {
	const (
		bytesPerOperand  = 16
		bytesPerFrame    = 64
		bytesPerCodeByte = 12
	)
	stacks := bytesPerOperand*int64(len(c.stack)) + bytesPerFrame*int64(len(c.frames))
	immediates := bytesPerCodeByte * int64(c.bodySize)
	c.meter.Hold(budget.Nesting, stacks+immediates)
}

// dropBuffers lets the garbage collector have the storage that grows with a function's size.
func (c *exprChecker) dropBuffers() {
	c.stack = nil
	c.frames = nil
	c.in = wasm.Instr{}
}
