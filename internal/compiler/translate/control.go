package translate

import (
	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A frame is an open block, loop, if, try or function body.
type frame struct {
	kind            wasm.Op // the instruction that opened its current part
	params, results []wasm.ValType
	result          [1]wasm.ValType // in place of results, for the short block type
	height          int             // of the operand stack below its parameters
	inLoop          bool

	// label is made by the first branch to it. The values that branches carry
	// are in the variables from carried on.
	label   *ssa.Block
	carried ssa.Variable
	tableAt ssa.Pos // the last br_table that named it

	otherwise *ssa.Block // of an if before its else
	dispatcher
	catcher
}

func (f *frame) resultTypes() []wasm.ValType {
	if f.result[0] != 0 {
		return f.result[:]
	}
	return f.results
}

func (f *frame) labelTypes() []wasm.ValType {
	if f.kind == wasm.OpLoop {
		return f.params
	}
	return f.resultTypes()
}

func (t *Translator) frameAt(depth uint32) *frame { return &t.frames[len(t.frames)-1-int(depth)] }

// frameBytes is what a frame takes, with its copy while the stack of them grows.
const frameBytes = 480

func (t *Translator) open(f frame) *frame {
	f.height, f.handler = len(t.stack)-len(f.params), noHandler
	if len(t.frames) > 0 {
		f.handler, f.inLoop = t.handler(), t.frameAt(0).inLoop
	}
	if f.kind == wasm.OpLoop {
		f.inLoop = true
	}
	t.frames = append(t.frames, f)
	t.Meter.Hold(budget.Nesting, frameBytes*int64(len(t.frames)))
	return t.frameAt(0)
}

func (t *Translator) begin(in *wasm.Instr) {
	next := frame{kind: in.Op}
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
	switch f := t.open(next); in.Op {
	case wasm.OpLoop:
		t.Jump(t.carry(f))
		t.arrive(f)
		t.beginLoop(f)
	case wasm.OpIf:
		then := t.NewBlock()
		f.otherwise = t.NewBlock()
		t.pass(len(f.params))
		t.saved = append(t.saved, t.peekN(len(f.params))...)
		t.Branch(cond, then, f.otherwise, t.hint())
		t.proceed(then)
	case wasm.OpTry, wasm.OpTryTable:
		t.beginTry(f, in)
	}
}

func (t *Translator) hint() ssa.Hint {
	if len(t.module.hints) == 0 {
		return ssa.NoHint
	}
	switch taken, ok := t.module.hints[t.offset]; {
	case !ok:
		return ssa.NoHint
	case taken:
		return ssa.FirstLikely
	}
	return ssa.FirstCold
}

// leave ends a part of f with a jump to its label, if control gets there.
func (t *Translator) leave(f *frame) {
	if t.Block != nil {
		t.Jump(t.carry(f))
	}
	t.stack = t.stack[:f.height]
}

func (t *Translator) beginElse() {
	f := t.frameAt(0)
	t.leave(f)
	t.enter(f.otherwise)
	first := len(t.saved) - len(f.params)
	t.stack, t.saved = append(t.stack, t.saved[first:]...), t.saved[:first]
	f.kind = wasm.OpElse
}

func (t *Translator) end() {
	f := t.frameAt(0)
	switch f.kind {
	case wasm.OpIf:
		t.beginElse()
	case wasm.OpTryTable:
		t.endTryTable(f)
	case wasm.OpTry, wasm.OpCatch:
		t.passOn(f, t.frameAt(1).handler)
	case wasm.OpLoop:
		t.endLoop(f)
	}
	if f.label != nil && f.kind != wasm.OpLoop {
		t.leave(f)
		t.arrive(f)
	} else if t.Block == nil {
		t.stack = t.stack[:f.height]
	}
	container.Pop(&t.frames)
}

// carry hands the top operands to f's label, and returns its block.
func (t *Translator) carry(f *frame) *ssa.Block {
	types := f.labelTypes()
	t.pass(len(types))
	if f.label == nil {
		f.label, f.carried = t.NewBlock(), ssa.Variable(t.vars.Len())
		for _, typ := range types {
			t.vars.Declare(t.typeOf(typ))
		}
	}
	for i, v := range t.peekN(len(types)) {
		t.vars.Set(f.carried+ssa.Variable(i), v)
	}
	return f.label
}

// arrive goes on at f's label, with what was carried there as operands.
func (t *Translator) arrive(f *frame) {
	t.enter(f.label)
	t.stack = t.stack[:f.height]
	for i := range f.labelTypes() {
		t.push(t.vars.Get(f.carried + ssa.Variable(i)))
	}
}

func (t *Translator) emitReturn() {
	t.pass(len(t.Signature.Results))
	t.End(ssa.Inst{Op: ssa.Return}, t.peekN(len(t.Signature.Results))...)
}

func (t *Translator) branch(f *frame) {
	if f == &t.frames[0] {
		t.checkReturn()
		t.emitReturn()
		return
	}
	t.Jump(t.target(f))
}

func (t *Translator) branchIf(cond ssa.Value, f *frame) {
	next := t.NewBlock()
	t.Branch(cond, t.target(f), next, t.hint())
	t.proceed(next)
}

func (t *Translator) branchTable(in *wasm.Instr) {
	index := t.pop()
	t.targets = t.targets[:0]
	for _, depth := range append(in.Labels, in.X) {
		t.targets = append(t.targets, t.carryOnce(t.frameAt(depth)))
	}
	t.noteDispatch()
	t.Switch(index, t.targets)
}

// carryOnce is carry for a frame that one table may name many times.
func (t *Translator) carryOnce(f *frame) *ssa.Block {
	if f.tableAt != t.Pos || f.label == nil {
		f.tableAt = t.Pos
		t.carry(f)
	}
	return f.label
}

// split ends the block with a branch, runs taken in the block that it goes to if
// cond is not zero, and goes on in the other with the operands of before.
func (t *Translator) split(cond ssa.Value, taken func()) {
	yes, no, height := t.NewBlock(), t.NewBlock(), len(t.stack)
	t.Branch(cond, yes, no, ssa.NoHint)
	t.proceed(yes)
	taken()
	t.stack = t.stack[:height]
	t.enter(no)
}

func (t *Translator) branchOnNull(in *wasm.Instr) {
	ref, f := t.pop(), t.frameAt(in.X)
	if in.Op == wasm.OpBrOnNull {
		t.branchIf(t.isNull(ref), f)
		t.push(t.refine(ref, 0))
		return
	}
	t.split(t.BinaryConst(ssa.Eq, t.isNull(ref), 0), func() {
		t.push(t.refine(ref, 0))
		t.branch(f)
	})
}

func (t *Translator) branchOnCast(in *wasm.Instr) {
	ref, f := t.pop(), t.frameAt(in.X)
	cond := t.Emit(ssa.Inst{Op: ssa.RefTest, Type: ssa.I32, Imm: uint64(in.Type), Args: [3]ssa.Value{ref}})
	taken, notTaken := in.Type, wasm.Ref(in.From.Heap(), in.From.Nullable() && !in.Type.Nullable())
	if in.Op == wasm.OpBrOnCastFail {
		cond, taken, notTaken = t.BinaryConst(ssa.Eq, cond, 0), notTaken, taken
	}
	t.split(cond, func() {
		t.push(t.refine(ref, taken))
		t.branch(f)
	})
	t.push(t.refine(ref, notTaken))
}

// refine records that ref has the type typ here or, if that is zero, is not null.
func (t *Translator) refine(ref ssa.Value, typ wasm.ValType) ssa.Value {
	return t.Emit(ssa.Inst{Op: ssa.RefRefine, Type: t.TypeOf(ref), Imm: uint64(typ), Args: [3]ssa.Value{ref}})
}
