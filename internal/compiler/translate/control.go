package translate

import (
	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A controlFrame is an open block, loop, if, try or function body. A part is one arm of it:
// the then or the else of an if, or the body or a clause of a try.
//
// A frame's label is the block that branches to the frame go to: the start of a loop, or the
// end of anything else. A block that nothing branches to needs no label, and so no new ssa.Block.
type controlFrame struct {
	kind            wasm.Op // the instruction that opened its current part
	params, results []wasm.ValType
	result          [1]wasm.ValType // in place of results, for a block type that has no index
	height          int             // of the operand stack below its parameters
	inLoop          bool            // it is a loop, or inside one

	label *ssa.Block // nil until the first branch to it
	// carried is the first of the variables that hold the operands which branches bring to label.
	carried ssa.Variable
	tableAt ssa.Pos // of the last br_table that named it

	otherwise *ssa.Block // the block of an if's else part
	dispatcher
	catcher
}

func (f *controlFrame) resultTypes() []wasm.ValType {
	if f.result[0] != 0 {
		return f.result[:]
	}
	return f.results
}

// labelTypes returns the types of the operands that a branch to f takes.
func (f *controlFrame) labelTypes() []wasm.ValType {
	if f.kind == wasm.OpLoop {
		return f.params
	}
	return f.resultTypes()
}

// frameAt returns the frame that a branch of the given depth names; 0 is the innermost.
// The pointer is good until the next frame is opened.
func (t *Translator) frameAt(depth uint32) *controlFrame {
	return &t.frames[len(t.frames)-1-int(depth)]
}

// frameBytes is the memory that a frame takes, counting its copy while the control stack grows.
const frameBytes = 480

// open pushes f, whose parameters are the top operands, on the control stack.
func (t *Translator) open(f controlFrame) *controlFrame {
	f.height = len(t.stack) - len(f.params)
	f.handler = noHandler
	if len(t.frames) > 0 {
		outer := t.frameAt(0)
		f.handler = outer.handler
		f.inLoop = outer.inLoop
	}
	if f.kind == wasm.OpLoop {
		f.inLoop = true
	}
	t.frames = append(t.frames, f)
	t.Meter.Hold(budget.Nesting, frameBytes*int64(len(t.frames)))
	return t.frameAt(0)
}

// begin translates a block, loop, if, try or try_table instruction.
func (t *Translator) begin(in *wasm.Instr) {
	next := controlFrame{kind: in.Op}
	if in.Block.HasIndex {
		signature := &t.module.Types[in.Block.Index].Func
		next.params, next.results = signature.Params, signature.Results
	} else {
		next.result[0] = in.Block.Result
	}
	var cond ssa.Value
	if in.Op == wasm.OpIf {
		cond = t.pop()
	}
	f := t.open(next)
	switch in.Op {
	case wasm.OpLoop:
		t.Jump(t.carry(f))
		t.arrive(f)
		t.detectDispatchLoop(f)
	case wasm.OpIf:
		then := t.NewBlock()
		f.otherwise = t.NewBlock()
		t.budgetOperands(len(f.params))
		t.ifParams = append(t.ifParams, t.peekN(len(f.params))...)
		t.Branch(cond, then, f.otherwise, t.hint())
		t.proceed(then)
	case wasm.OpTry, wasm.OpTryTable:
		t.beginTry(f, in)
	}
}

// leave ends the current part of f, with a jump to f's label if the end of the part is reachable.
func (t *Translator) leave(f *controlFrame) {
	if t.Block != nil {
		t.Jump(t.carry(f))
	}
	t.stack = t.stack[:f.height]
}

func (t *Translator) beginElse() {
	f := t.frameAt(0)
	t.leave(f)
	t.enter(f.otherwise)
	first := len(t.ifParams) - len(f.params)
	t.stack = append(t.stack, t.ifParams[first:]...)
	t.ifParams = t.ifParams[:first]
	f.kind = wasm.OpElse
}

// end closes the innermost frame, and leaves its results on the operand stack.
func (t *Translator) end() {
	f := t.frameAt(0)
	switch f.kind {
	case wasm.OpIf:
		t.beginElse() // a missing else part passes its parameters through
	case wasm.OpTryTable:
		t.endTryTable(f)
	case wasm.OpTry, wasm.OpCatch:
		t.passOn(f, t.frameAt(1).handler)
	case wasm.OpLoop:
		t.markResumptionsCold(f)
	}
	if f.label != nil && f.kind != wasm.OpLoop {
		t.leave(f)
		t.arrive(f)
	} else if t.Block == nil {
		t.stack = t.stack[:f.height]
	}
	container.Pop(&t.frames)
}

// carry prepares a branch to f. It copies the top operands into f's variables, and returns
// the label.
func (t *Translator) carry(f *controlFrame) *ssa.Block {
	types := f.labelTypes()
	t.budgetOperands(len(types))
	if f.label == nil {
		f.label = t.NewBlock()
		f.carried = ssa.Variable(t.vars.Len())
		for _, typ := range types {
			t.vars.Declare(t.typeOf(typ))
		}
	}
	for i, v := range t.peekN(len(types)) {
		t.vars.Set(f.carried+ssa.Variable(i), v)
	}
	return f.label
}

// arrive enters f's label, and pushes the operands that were carried there.
func (t *Translator) arrive(f *controlFrame) {
	t.enter(f.label)
	t.stack = t.stack[:f.height]
	for i := range f.labelTypes() {
		t.push(t.vars.Get(f.carried + ssa.Variable(i)))
	}
}
