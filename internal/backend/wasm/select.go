package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm"
)

// An operation is the wasm code for one or a few IR instructions. It pops its
// operands and pushes its result. Its code may also get and set other values.
type operation struct {
	code     span // of selection.snippets
	operands span // of selection.operands
	result   ir.Value
	effect   effect
	placed   bool
}

// An effect says what an operation may not be reordered with: see conflicts.
type effect uint8

const (
	pure effect = iota
	readsGlobal
	loads // traps only as any other load would, so that loads may pass each other
	ordered
	writesGlobal
	numEffects
)

const noOperation = -1

// A value is what is known of an ir.Value.
type value struct {
	typ       wasm.ValType
	operation int32 // that defines it
	block     int32
	irUses    int32
	uses      int32 // by operations and phis
	pending   int32 // the uses in the current block that stackify has not reached
	class     int32 // 0 unless it needs a local
	constant  bool  // written out at each use
}

type selection struct {
	operations []operation
	byBlock    []span
	operands   []ir.Value
	snippets   []instr
	catches    []wasm.Catch
	references []ir.Value
	selecting  *ir.Block
	args       []ir.Value
	snippet    []instr
}

func (b *Backend) selectOperations() {
	f := b.f
	b.operations, b.operands, b.snippets, b.catches = b.operations[:0], b.operands[:0], b.snippets[:0], b.catches[:0]
	b.byBlock = container.Sized(b.byBlock, len(f.Blocks))
	for _, block := range f.Blocks {
		for _, v := range block.Insts {
			b.values[v].block = block.ID
			for _, arg := range f.Args(v) {
				b.values[arg].irUses++
			}
		}
	}
	for _, block := range f.Blocks {
		first := len(b.operations)
		b.selecting = block
		for rest := block.Insts; len(rest) > 0; {
			rest = rest[b.selectNext(rest):]
		}
		b.byBlock[block.ID] = span{int32(first), int32(len(b.operations))}
	}
	b.countUses()
}

// selectNext covers the first of some instructions, and returns how many.
func (b *Backend) selectNext(insts []ir.Value) int {
	v := insts[0]
	inst := *b.f.Inst(v)
	switch op := inst.Op; {
	case op.Has(ir.IsCall):
		return b.selectCall(insts)
	case op.Info().Immediates == ir.ImmAccess:
		return b.selectAccess(insts)
	case op >= ir.Eq && op < ir.Load:
		return b.selectArithmetic(insts)
	case op >= ir.ExnNew && op <= ir.ExnGet:
		return b.selectException(insts)
	}
	switch inst.Op {
	case ir.Param, ir.Phi, ir.Caught, ir.Jump, ir.KeepAlive:
	case ir.Select:
		in, args := instr{op: wasm.OpSelect}, b.argsOf(v)
		if t := b.values[v].typ; t.IsRef() {
			in = instr{op: wasm.OpSelectTyped, y: uint64(t)}
		}
		b.define(v, pure, []ir.Value{args[1], args[2], args[0]}, in)
	case ir.SymbolAddress:
		b.selectSymbol(v, inst.Aux, int64(inst.Imm))
	case ir.TrapIf:
		b.selectTrapIf(v, b.f.Inst(insts[1]))
	case ir.Branch, ir.Switch:
		b.define(ir.None, ordered, b.argsOf(v))
	case ir.Return:
		b.define(ir.None, ordered, b.argsOf(v), instr{op: wasm.OpReturn})
	case ir.Trap:
		b.define(ir.None, ordered, nil, instr{op: wasm.OpUnreachable})
	case ir.Throw:
		b.define(ir.None, ordered, b.argsOf(v), instr{op: wasm.OpThrowRef})
	default:
		b.selectNamed(v, inst)
	}
	return 1
}

// selectTrapIf keeps the kind of the one trap that the translator spells this way.
func (b *Backend) selectTrapIf(v ir.Value, next *ir.Inst) {
	inst, open, end := b.f.Inst(v), instr{op: wasm.OpIf}, instr{op: wasm.OpEnd}
	if trap.Code(inst.Aux) != trap.NullException {
		b.define(ir.None, ordered, b.argsOf(v), open, instr{op: wasm.OpUnreachable}, end)
	} else if test := b.f.Inst(inst.Args[0]); next.Op != ir.Throw || test.Op != ir.RefIsNull || test.Args[0] != next.Args[0] {
		b.define(ir.None, ordered, b.argsOf(v), open, null(wasm.ExnRef), instr{op: wasm.OpThrowRef}, end)
	}
}

// selectNamed selects the wasm instruction that has the name of v's operation.
func (b *Backend) selectNamed(v ir.Value, inst ir.Inst) {
	effect := effectOf(inst.Op)
	switch inst.Op {
	case ir.RefRefine:
		inst.Op = ir.RefCast
	case ir.ArrayNewFixed:
		inst.Imm = uint64(len(b.f.Args(v)))
	case ir.GlobalSet:
		effect = writesGlobal
	case ir.GlobalGet:
		if effect = pure; b.module.GlobalTypes[inst.Aux].Mutable {
			effect = readsGlobal
		}
	case ir.RefAsNonNull:
		if b.values[v].typ == untypedNull {
			b.define(ir.None, ordered, b.argsOf(v), instr{op: wasm.OpRefAsNonNull}, instr{op: wasm.OpDrop})
			return
		}
	}
	in := instr{op: b.opFor(inst.Op, ir.Void), x: inst.Aux, y: inst.Imm}
	if (inst.Op == ir.RefTest || inst.Op == ir.RefCast) && wasm.ValType(inst.Imm).Nullable() {
		in.op += wasm.OpRefTestNull - wasm.OpRefTest
	}
	b.define(v, effect, b.argsOf(v), in)
}

func effectOf(op ir.Op) effect {
	if op.Has(ir.Reads | ir.Writes | ir.Traps | ir.Safepoint) {
		return ordered
	}
	return pure
}

func (b *Backend) opFor(op ir.Op, shape ir.Type) wasm.Op {
	w, ok := b.forms.ToWasm(ir.Form{Op: op, Shape: shape})
	if !ok {
		refuse("WebAssembly has no instruction for %v on %v", op, shape)
	}
	return w
}

var callOps = [ir.NumOps]wasm.Op{
	ir.Call:               wasm.OpCall,
	ir.CallIndirect:       wasm.OpCallIndirect,
	ir.CallRef:            wasm.OpCallRef,
	ir.ReturnCall:         wasm.OpReturnCall,
	ir.ReturnCallIndirect: wasm.OpReturnCallIndirect,
	ir.ReturnCallRef:      wasm.OpReturnCallRef,
}

// selectCall covers a call, its results and its Invoke.
func (b *Backend) selectCall(insts []ir.Value) int {
	inst := *b.f.Inst(insts[0])
	if callOps[inst.Op] == 0 {
		refuse("WebAssembly has no instruction for %v", inst.Op)
	}
	call, args := instr{op: callOps[inst.Op], x: inst.Aux, y: inst.Imm}, b.argsOf(insts[0])
	if inst.Op.Has(ir.Terminator) {
		b.define(ir.None, writesGlobal, args, call)
		return 1
	}
	n := 1
	for b.f.Inst(insts[n]).Op == ir.Result {
		n++
	}
	results := insts[1:n]
	b.snippet = append(b.snippet[:0], call)
	b.takeResults(len(b.module.callee(&inst).Results), results)
	switch {
	case b.f.Inst(insts[n]).Op == ir.Invoke:
		b.selectInvoke(args)
		n++
	case len(results) == 1 && len(b.snippet) == 2:
		b.define(results[0], writesGlobal, args, call)
	default:
		b.define(ir.None, writesGlobal, args, b.snippet...)
	}
	return n
}

// takeResults adds to the snippet what moves n results from the stack to those
// of the given values whose Imm says which it is, in order.
func (b *Backend) takeResults(n int, results []ir.Value) {
	for i := n - 1; i >= 0; i-- {
		in := instr{op: wasm.OpDrop}
		if last := len(results) - 1; last >= 0 && b.f.Inst(results[last]).Imm == uint64(i) {
			in, results = set(results[last]), results[:last]
		}
		b.snippet = append(b.snippet, in)
	}
}

// argsOf returns v's operands in a scratch slice, each of the type that v expects.
func (b *Backend) argsOf(v ir.Value) []ir.Value {
	b.args = append(b.args[:0], b.f.Args(v)...)
	for i, arg := range b.args {
		t := b.f.TypeOf(arg)
		if !isReference(t) {
			continue
		}
		want := b.expectedType(v, i)
		if b.values[arg].typ == untypedNull {
			arg = b.derive(t, nullable(want), null(want))
		}
		if has := b.values[arg].typ; !want.Nullable() && (has.Nullable() || b.f.Inst(arg).Op != ir.Param) {
			arg = b.derive(t, wasm.Ref(has.Heap(), false), instr{op: wasm.OpRefAsNonNull, lane: proven}, arg)
		}
		b.args[i] = arg
	}
	return b.args
}

// define adds an operation. Its result is v, unless that has no type.
func (b *Backend) define(v ir.Value, effect effect, operands []ir.Value, code ...instr) {
	if b.f.TypeOf(v) == ir.Void {
		v = ir.None
	}
	index := int32(len(b.operations))
	b.values[v].operation, b.values[v].block = index, b.selecting.ID
	for _, in := range code {
		if in.op == wasm.OpLocalSet {
			b.values[in.x].operation, b.values[in.x].block = index, b.selecting.ID
		}
	}
	b.operations = append(b.operations, operation{
		code: store(&b.snippets, code...), operands: store(&b.operands, operands...), result: v, effect: effect,
	})
}

// derive adds a pure operation that the IR does not have, and returns its result.
func (b *Backend) derive(t ir.Type, typ wasm.ValType, in instr, operands ...ir.Value) ir.Value {
	v := b.fresh(t, typ)
	b.define(v, pure, operands, in)
	return v
}

func (b *Backend) fresh(t ir.Type, typ wasm.ValType) ir.Value {
	b.values = append(b.values, value{typ: typ, operation: noOperation})
	return b.f.Add(ir.Inst{Op: ir.Invalid, Type: t})
}

// number returns a constant.
func (b *Backend) number(t ir.Type, bits uint64) ir.Value {
	v := b.f.Const(t, bits)
	if int(v) == len(b.values) {
		b.values = append(b.values, value{typ: numberTypes[t], operation: noOperation, constant: true})
	}
	return v
}

// countUses also discards the operations that selection has left without a user.
func (b *Backend) countUses() {
	for _, block := range b.f.Blocks {
		for _, phi := range b.f.Phis(block) {
			for _, arg := range b.f.Args(phi) {
				b.values[arg].uses++
			}
		}
	}
	for i := range slices.Backward(b.operations) {
		op := &b.operations[i]
		if op.placed = op.effect <= readsGlobal && op.result != ir.None && b.values[op.result].uses == 0; !op.placed {
			b.eachUse(op, func(v *value) { v.uses++ })
		}
	}
}

func (b *Backend) eachUse(op *operation, visit func(*value)) {
	for _, v := range part(b.operands, op.operands) {
		visit(&b.values[v])
	}
	for _, in := range part(b.snippets, op.code) {
		if in.op == wasm.OpLocalGet {
			visit(&b.values[in.x])
		}
	}
}
