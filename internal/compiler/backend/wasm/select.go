package wasm

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// selectOperations covers each block's instructions with operations, in order. Most instructions
// are looked up in the tables of package ssa. A pattern of several is matched only if they are
// adjacent, as the translator leaves them.
//
// The functions that cover instructions take the rest of the block. It always ends with the
// terminator, so any other instruction can look at the next one.
func (b *Backend) selectOperations() {
	f := b.f
	b.operations = b.operations[:0]
	b.operands = b.operands[:0]
	b.snippets = b.snippets[:0]
	b.catches = b.catches[:0]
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
			covered := b.selectNext(rest)
			rest = rest[covered:]
		}
		b.byBlock[block.ID] = span{int32(first), int32(len(b.operations))}
	}
	b.countUses()
}

// selectNext covers one or more instructions at the start of insts, and returns how many.
func (b *Backend) selectNext(insts []ssa.Value) int {
	v := insts[0]
	inst := *b.f.Inst(v)
	switch op := inst.Op; {
	case op.Has(ssa.IsCall):
		return b.selectCall(insts)
	case op.HasAddress():
		return b.selectAccess(insts)
	case op.Computes():
		return b.selectArithmetic(insts)
	case op.Class() == ssa.ClassException:
		return b.selectException(insts)
	}
	switch inst.Op {
	case ssa.Param, ssa.Phi, ssa.Caught, ssa.Jump, ssa.KeepAlive:
		// These need no code of their own.
	case ssa.Select:
		args := b.argsOf(v)
		condition, yes, no := args[0], args[1], args[2]
		in := instr{op: wasm.OpSelect}
		if t := b.values[v].typ; t.IsRef() {
			in = instr{op: wasm.OpSelectTyped, y: uint64(t)}
		}
		b.define(v, pure, []ssa.Value{yes, no, condition}, in)
	case ssa.SymbolAddress:
		b.selectSymbol(v, inst.Index(), int64(inst.Imm))
	case ssa.TrapIf:
		b.selectTrapIf(v, b.f.Inst(insts[1]))
	case ssa.Branch, ssa.Switch:
		b.define(ssa.None, ordered, b.argsOf(v)) // The operand stays on the stack for structure.go.
	case ssa.Return:
		b.define(ssa.None, ordered, b.argsOf(v), instr{op: wasm.OpReturn})
	case ssa.Trap:
		b.define(ssa.None, ordered, nil, instr{op: wasm.OpUnreachable})
	case ssa.Throw:
		b.define(ssa.None, ordered, b.argsOf(v), instr{op: wasm.OpThrowRef})
	default:
		b.selectNamed(v, inst)
	}
	return 1
}

// selectTrapIf selects a conditional trap. In general that is an unreachable. But the trap for a
// null exception keeps its kind, since the translator makes it from throw_ref.
func (b *Backend) selectTrapIf(v ssa.Value, next *ssa.Inst) {
	inst := b.f.Inst(v)
	open, end := instr{op: wasm.OpIf}, instr{op: wasm.OpEnd}
	if inst.TrapCode() != trap.NullException {
		b.define(ssa.None, ordered, b.argsOf(v), open, instr{op: wasm.OpUnreachable}, end)
		return
	}
	test := b.f.Inst(inst.Args[0])
	guardsThrow := next.Op == ssa.Throw && test.Op == ssa.RefIsNull && test.Args[0] == next.Args[0]
	if guardsThrow {
		return // That throw_ref traps by itself.
	}
	b.define(ssa.None, ordered, b.argsOf(v), open, null(wasm.ExnRef), instr{op: wasm.OpThrowRef}, end)
}

// selectNamed selects the wasm instruction that has the name of v's operation.
func (b *Backend) selectNamed(v ssa.Value, inst ssa.Inst) {
	effect := effectOf(inst.Op)
	switch inst.Op {
	case ssa.RefRefine:
		inst.Op = ssa.RefCast
	case ssa.ArrayNewFixed:
		inst.Imm = uint64(len(b.f.Args(v)))
	case ssa.GlobalSet:
		effect = writesGlobal
	case ssa.GlobalGet:
		effect = pure
		if b.module.GlobalTypes[inst.Index()].Mutable {
			effect = readsGlobal
		}
	case ssa.RefAsNonNull:
		if b.values[v].typ == untypedNull { // The operand is always null, so this only traps.
			b.define(ssa.None, ordered, b.argsOf(v), instr{op: wasm.OpRefAsNonNull}, instr{op: wasm.OpDrop})
			return
		}
	}
	in := instr{op: b.opFor(inst.Op, ssa.Void), x: inst.Aux.Bits(), y: inst.Imm}
	switch {
	case inst.Op == ssa.RefTest && wasm.ValType(inst.Imm).Nullable():
		in.op = wasm.OpRefTestNull
	case inst.Op == ssa.RefCast && wasm.ValType(inst.Imm).Nullable():
		in.op = wasm.OpRefCastNull
	}
	b.define(v, effect, b.argsOf(v), in)
}

func effectOf(op ssa.Op) effect {
	if op.Has(ssa.Reads | ssa.Writes | ssa.Traps | ssa.Safepoint) {
		return ordered
	}
	return pure
}

// opFor returns the instruction for an operation on a shape, or refuses the function.
func (b *Backend) opFor(op ssa.Op, shape ssa.Type) wasm.Op {
	w, ok := b.forms.ToWasm(ssa.Form{Op: op, Shape: shape})
	if !ok {
		refuse("WebAssembly has no instruction for %v on %v", op, shape)
	}
	return w
}

// argsOf returns v's operands, in a slice that is valid until the next call. Where a reference
// lacks the wasm type that v expects, it derives one that has it.
func (b *Backend) argsOf(v ssa.Value) []ssa.Value {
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
		// Any value may come by way of a local, and only a parameter's local can be non-nullable.
		has := b.values[arg].typ
		mayBeNullable := has.Nullable() || b.f.Inst(arg).Op != ssa.Param
		if mayBeNullable && !want.Nullable() {
			arg = b.derive(t, wasm.Ref(has.Heap(), false), instr{op: wasm.OpRefAsNonNull, lane: proven}, arg)
		}
		b.args[i] = arg
	}
	return b.args
}
