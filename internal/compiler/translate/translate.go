package translate

import (
	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// A Translator translates one function at a time, reusing its buffers. The zero
// Translator is ready for use.
type Translator struct {
	ssa.Builder
	module   *Module
	forms    *[wasm.NumOps]ssa.Form
	accesses *[wasm.NumOps]ssa.WasmAccess
	vars     ssa.Variables
	graph    cfg.Graph

	stack   []ssa.Value    // the operand stack
	frames  []controlFrame // the control stack
	started []*ssa.Block   // the blocks that have been entered, in the order of the source
	body    activeBody
	instr   wasm.Instr // the current instruction
	offset  uint32     // of instr in the module

	ifParams []ssa.Value  // the parameters of the open ifs, for their else parts
	catches  []wasm.Catch // the clauses of the open try_tables
	targets  []*ssa.Block // of the current br_table

	dispatchTables []*ssa.Block // storage for dispatcher.table
	// dispatchLoop is the index of the frame whose br_table comes next, or 0 if there is none.
	dispatchLoop int

	inliner
	fuelCounter
}

// An activeBody is the function whose bytes are being read: the outermost one, or the
// callee of an inlined call.
type activeBody struct {
	function   uint32
	firstLocal ssa.Variable
	frame      int     // the index of its own frame on the control stack
	posShift   ssa.Pos // added to an instruction's offset, it gives the position
}

// Function resets f and fills it with the defined function of the given index.
// Its blocks are sorted, and it has no aliases.
func (t *Translator) Function(m *Module, index uint32, f *ssa.Func) {
	t.reset(m, index, f)
	signature := m.Signature(index)
	f.Signature.Params = m.AppendTypes(f.Signature.Params, signature.Params)
	f.Signature.Results = m.AppendTypes(f.Signature.Results, signature.Results)
	t.Pos = ssa.Pos(m.definition(index).Body.Offset)
	t.enter(f.NewBlock())
	t.budgetOperands(len(signature.Params))
	for i, typ := range f.Signature.Params {
		t.push(t.Emit(ssa.Inst{Op: ssa.Param, Type: typ, Imm: uint64(i)}))
	}
	if t.isListened() {
		t.translateListened(index)
	} else {
		t.translateBody(index, 0)
	}
	if t.Block != nil {
		t.emitReturn()
	}
	t.fillDetours()
	t.finish()
}

func (t *Translator) reset(m *Module, index uint32, f *ssa.Func) {
	f.Reset()
	f.Level = ssa.Wasm
	t.Func = f
	t.module = m
	t.forms = &ssa.WasmOps().FromWasm
	t.accesses = ssa.WasmAccesses()
	t.stack = t.stack[:0]
	t.frames = t.frames[:0]
	t.started = t.started[:0]
	t.dispatchTables = t.dispatchTables[:0]
	t.vars.Reset(f)
	t.resetInliner(index)
	t.resetFuel(index)
}

// finish places the remaining phis and sorts the blocks. Only a large function needs dominators
// for its phis, and then the blocks are sorted on the way.
func (t *Translator) finish() {
	sorted := false
	t.vars.ResolveLarge(func() ssa.DominatorTree {
		t.sortBlocks()
		t.graph.FindDominators()
		sorted = true
		return &t.graph
	})
	if !sorted {
		t.sortBlocks()
	}
}

func (t *Translator) sortBlocks() {
	t.SetBlocks(t.started)
	t.graph.Sort(t.Func)
}

// budgetOperands charges the compiler's budget for n values that one instruction moves, since a
// type of a few bytes can name a thousand. The instruction's own size covers the usual few.
func (t *Translator) budgetOperands(n int) {
	const usual = 8
	t.Meter.Spend(budget.Operands, n-usual)
}

// translateBody pops a function's arguments, and pushes its results if control
// reaches its end.
func (t *Translator) translateBody(function uint32, posShift ssa.Pos) {
	outer := t.body
	t.body = activeBody{
		function:   function,
		firstLocal: ssa.Variable(t.vars.Len()),
		frame:      len(t.frames),
		posShift:   posShift,
	}
	definition := t.module.definition(function)
	signature := t.module.Signature(function)
	t.declareLocals(definition, t.popN(len(signature.Params)))
	t.open(controlFrame{kind: wasm.OpBlock, results: signature.Results})
	reader := binary.NewReader(definition.Body)
	deadDepth := 0 // how many of the open blocks began in unreachable code, and so have no frame
	for len(t.frames) > t.body.frame {
		t.Weigh()
		t.offset = reader.Offset()
		_ = reader.Next(&t.instr) // validation has read these bytes
		t.Pos = ssa.Pos(t.offset) + posShift
		if t.Block == nil && (deadDepth > 0 || !endsPart(t.instr.Op)) {
			deadDepth += nestingChange(t.instr.Op)
			continue
		}
		if t.metered {
			t.meteredInstruction(&t.instr)
		} else {
			t.instruction(&t.instr)
		}
	}
	t.checkReturn()
	t.body = outer
}

// declareLocals makes the variables for the parameters and locals of the active body.
func (t *Translator) declareLocals(definition *wasm.Func, args []ssa.Value) {
	for _, arg := range args {
		param := t.vars.Declare(t.TypeOf(arg))
		t.vars.Set(param, arg)
	}
	// A variable starts as zero. But an inlined body may run again, and must not see its old locals.
	inlined := t.body.frame > 0
	for _, locals := range definition.Locals {
		typ := t.typeOf(locals.Type)
		t.Meter.Spend(budget.Locals, int(locals.Count))
		for range locals.Count {
			local := t.vars.Declare(typ)
			if inlined {
				t.vars.Set(local, t.Zero(typ))
			}
		}
	}
}

// endsPart reports whether op ends a block or one of its arms. Control may be able to arrive
// after it, even if the code before it is unreachable.
func endsPart(op wasm.Op) bool {
	switch op {
	case wasm.OpElse, wasm.OpCatch, wasm.OpCatchAll, wasm.OpEnd, wasm.OpDelegate:
		return true
	}
	return false
}

// nestingChange returns by how much op changes the number of open blocks.
func nestingChange(op wasm.Op) int {
	switch op {
	case wasm.OpBlock, wasm.OpLoop, wasm.OpIf, wasm.OpTry, wasm.OpTryTable:
		return 1
	case wasm.OpEnd, wasm.OpDelegate:
		return -1
	}
	return 0
}

func (t *Translator) typeOf(typ wasm.ValType) ssa.Type {
	return ssa.TypeOf(typ.Unpacked(), t.module.Types)
}

func (t *Translator) push(v ssa.Value) { t.stack = append(t.stack, v) }

func (t *Translator) pop() ssa.Value { return container.Pop(&t.stack) }

// popN returns the top n operands, which are good until the next push.
func (t *Translator) popN(n int) []ssa.Value {
	top := t.peekN(n)
	t.stack = t.stack[:len(t.stack)-n]
	return top
}

func (t *Translator) peekN(n int) []ssa.Value { return t.stack[len(t.stack)-n:] }

func (t *Translator) peek() ssa.Value { return t.stack[len(t.stack)-1] }

// enter starts filling b, which may have any predecessors.
func (t *Translator) enter(b *ssa.Block) {
	container.Double(&t.Insts)
	t.Block = b
	t.started = append(t.started, b)
	t.Meter.Poll()
	t.vars.Enter(b)
	t.takeBalance()
}

// proceed starts filling b, whose only predecessor is the block that has just ended. Unlike
// enter, it keeps the values that variables are known to have.
func (t *Translator) proceed(b *ssa.Block) {
	t.Block = b
	t.started = append(t.started, b)
	t.vars.Continue(b)
	t.takeBalance()
}
