// Package translate turns validated WebAssembly functions into wasm-level IR.
//
// It trusts its input. Locals, and the values that branches carry, become
// ssa.Variables. A call is inlined by translating the callee's bytes in place,
// so workers share nothing but the module.
package translate

import (
	"context"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// Options choose the optimizations that are cheapest before there is SSA form.
// With none, the IR follows the source instruction by instruction.
type Options struct {
	Inline      bool
	ThreadJumps bool
	// Inlines, if set, decides in place of Inline. It must not choose an import, a
	// function that makes tail calls, or all functions of a cycle.
	Inlines func(callee uint32) bool
	// FixedTable says that table 0 holds only the module's own functions, and that
	// nothing but its indirect calls can see them.
	FixedTable bool
	Memory     budget.Limit
	Semantics
}

// Semantics are the options that change what a guest can observe.
type Semantics struct {
	Fuel          bool // see fuel.go
	Deterministic bool // see deterministic.go
}

// A Module is what the translations of one module's functions share. It is
// safe for concurrent use.
type Module struct {
	*validate.Module
	Account *budget.Account
	options Options
	hints   map[uint32]bool

	// Only for fuel; see linkage.go.
	entries   []bool // by function
	tailCalls bool
}

// NewModule prepares m for translation.
func NewModule(m *validate.Module, options Options) *Module {
	module := &Module{Module: m, options: options, hints: binary.BranchHints(m.Module)}
	module.Account = budget.NewAccount(len(m.Funcs), module.CodeSize(), options.Memory)
	if options.Fuel {
		module.findEntries()
	}
	return module
}

// CodeSize returns the bytes of all functions' instructions.
func (m *Module) CodeSize() (size uint64) {
	for i := range m.Funcs {
		size += uint64(len(m.Funcs[i].Body.Code))
	}
	return size
}

// Metered does a job, which translates the function of its Index into f and may go on
// with it, within an account: m's own, or a Fresh one. See budget.Meter.Run.
func (m *Module) Metered(ctx context.Context, account *budget.Account, f *ssa.Func, job budget.Job) error {
	if f.Meter == nil {
		f.Meter = new(budget.Meter)
	}
	job.Size = len(m.definition(job.Index).Body.Code)
	return f.Meter.Run(ctx, account, job)
}

// A Translator translates one function at a time, reusing its buffers. The zero
// Translator is ready for use.
type Translator struct {
	ssa.Builder
	module   *Module
	forms    *[wasm.NumOps]ssa.Form
	accesses *[wasm.NumOps]ssa.WasmAccess
	vars     ssa.Variables
	graph    cfg.Graph

	stack   []ssa.Value
	frames  []frame
	started []*ssa.Block // in the order of the source
	body    body
	instr   wasm.Instr
	offset  uint32 // of instr

	saved    []ssa.Value // the parameters of open ifs
	catches  []wasm.Catch
	targets  []*ssa.Block
	threaded []*ssa.Block // the tables of dispatch loops
	// dispatchLoop is the frame whose br_table comes next, if not 0.
	dispatchLoop int
	inliner
	meter
}

// A body is the function whose bytes are being read: the outermost one, or the
// callee of an inlined call.
type body struct {
	function uint32
	locals   ssa.Variable // the first
	frame    int          // the index of its own frame
	posShift ssa.Pos      // from offsets to positions
}

// Function resets f and fills it with the defined function of the given index.
// Its blocks are sorted, and it has no aliases.
func (t *Translator) Function(m *Module, index uint32, f *ssa.Func) {
	f.Reset()
	f.Level = ssa.Wasm
	t.Func, t.module, t.forms, t.accesses = f, m, &ssa.WasmOps().FromWasm, ssa.WasmAccesses()
	t.stack, t.frames, t.started, t.threaded = t.stack[:0], t.frames[:0], t.started[:0], t.threaded[:0]
	t.vars.Reset(f)
	t.resetInliner(index)
	t.resetMeter(index)

	signature := m.Signature(index)
	f.Signature.Params = m.AppendTypes(f.Signature.Params, signature.Params)
	f.Signature.Results = m.AppendTypes(f.Signature.Results, signature.Results)
	t.Pos = ssa.Pos(m.definition(index).Body.Offset)
	t.enter(f.NewBlock())
	t.pass(len(signature.Params))
	for i, typ := range f.Signature.Params {
		t.push(t.Emit(ssa.Inst{Op: ssa.Param, Type: typ, Imm: uint64(i)}))
	}
	t.translateBody(index, 0)
	if t.Block != nil {
		t.emitReturn()
	}
	t.fillDetours()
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

// pass pays for n values that one instruction moves, since a type of a few bytes can
// name a thousand. The usual few are covered by the instruction's own size.
func (t *Translator) pass(n int) {
	const usual = 8
	t.Meter.Spend(budget.Operands, n-usual)
}

// AppendTypes appends the IR types of the given wasm types.
func (m *Module) AppendTypes(to []ssa.Type, from []wasm.ValType) []ssa.Type {
	for _, t := range from {
		to = append(to, ssa.TypeOf(t, m.Types))
	}
	return to
}

func (m *Module) definition(function uint32) *wasm.Func {
	return &m.Funcs[function-m.Imported[wasm.ExternFunc]]
}

// translateBody pops a function's arguments, and pushes its results if control
// reaches its end.
func (t *Translator) translateBody(function uint32, posShift ssa.Pos) {
	outer, definition, signature := t.body, t.module.definition(function), t.module.Signature(function)
	t.body = body{function, ssa.Variable(t.vars.Len()), len(t.frames), posShift}
	for _, arg := range t.popN(len(signature.Params)) {
		t.vars.Set(t.vars.Declare(t.TypeOf(arg)), arg)
	}
	for _, locals := range definition.Locals {
		typ := t.typeOf(locals.Type)
		t.Meter.Spend(budget.Locals, int(locals.Count))
		for range locals.Count {
			// An inlined body may run again, and must not see its old locals.
			if x := t.vars.Declare(typ); t.body.frame > 0 {
				t.vars.Set(x, t.Zero(typ))
			}
		}
	}
	t.open(frame{kind: wasm.OpBlock, results: signature.Results})
	reader := binary.NewReader(definition.Body)
	for skipped := 0; len(t.frames) > t.body.frame; {
		t.Weigh()
		t.offset = reader.Offset()
		_ = reader.Next(&t.instr) // validation has read these bytes
		t.Pos = ssa.Pos(t.offset) + posShift
		switch {
		case t.Block == nil && skips(t.instr.Op, &skipped):
		case t.metered:
			t.meteredInstruction(&t.instr)
		default:
			t.instruction(&t.instr)
		}
	}
	t.checkReturn()
	t.body = outer
}

// skips reports whether op is part of the dead code that it is found in, and
// counts the blocks that are open there.
func skips(op wasm.Op, depth *int) bool {
	switch op {
	case wasm.OpBlock, wasm.OpLoop, wasm.OpIf, wasm.OpTry, wasm.OpTryTable:
		*depth++
	case wasm.OpElse, wasm.OpCatch, wasm.OpCatchAll:
		return *depth > 0
	case wasm.OpEnd, wasm.OpDelegate:
		if *depth == 0 {
			return false
		}
		*depth--
	}
	return true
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

// enter starts filling a block that any block may lead to.
func (t *Translator) enter(b *ssa.Block) {
	t.Block, t.started = b, append(t.started, b)
	t.Meter.Poll()
	t.vars.Enter(b)
	t.openAccount()
}

// proceed starts filling a block that only the block just finished leads to.
func (t *Translator) proceed(b *ssa.Block) {
	t.Block, t.started = b, append(t.started, b)
	t.vars.Continue(b)
	t.openAccount()
}
