package wasm

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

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
	case ssa.Select:
		in, args := instr{op: wasm.OpSelect}, b.argsOf(v)
		if t := b.values[v].typ; t.IsRef() {
			in = instr{op: wasm.OpSelectTyped, y: uint64(t)}
		}
		b.define(v, pure, []ssa.Value{args[1], args[2], args[0]}, in)
	case ssa.SymbolAddress:
		b.selectSymbol(v, inst.Index(), int64(inst.Imm))
	case ssa.TrapIf:
		b.selectTrapIf(v, b.f.Inst(insts[1]))
	case ssa.Branch, ssa.Switch:
		b.define(ssa.None, ordered, b.argsOf(v))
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

// selectTrapIf keeps the kind of the one trap that the translator spells this way.
func (b *Backend) selectTrapIf(v ssa.Value, next *ssa.Inst) {
	inst, open, end := b.f.Inst(v), instr{op: wasm.OpIf}, instr{op: wasm.OpEnd}
	if inst.TrapCode() != trap.NullException {
		b.define(ssa.None, ordered, b.argsOf(v), open, instr{op: wasm.OpUnreachable}, end)
	} else if test := b.f.Inst(inst.Args[0]); next.Op != ssa.Throw || test.Op != ssa.RefIsNull || test.Args[0] != next.Args[0] {
		b.define(ssa.None, ordered, b.argsOf(v), open, null(wasm.ExnRef), instr{op: wasm.OpThrowRef}, end)
	}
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
		if effect = pure; b.module.GlobalTypes[inst.Index()].Mutable {
			effect = readsGlobal
		}
	case ssa.RefAsNonNull:
		if b.values[v].typ == untypedNull {
			b.define(ssa.None, ordered, b.argsOf(v), instr{op: wasm.OpRefAsNonNull}, instr{op: wasm.OpDrop})
			return
		}
	}
	in := instr{op: b.opFor(inst.Op, ssa.Void), x: inst.Aux.Bits(), y: inst.Imm}
	if (inst.Op == ssa.RefTest || inst.Op == ssa.RefCast) && wasm.ValType(inst.Imm).Nullable() {
		in.op += wasm.OpRefTestNull - wasm.OpRefTest
	}
	b.define(v, effect, b.argsOf(v), in)
}

func effectOf(op ssa.Op) effect {
	if op.Has(ssa.Reads | ssa.Writes | ssa.Traps | ssa.Safepoint) {
		return ordered
	}
	return pure
}

func (b *Backend) opFor(op ssa.Op, shape ssa.Type) wasm.Op {
	w, ok := b.forms.ToWasm(ssa.Form{Op: op, Shape: shape})
	if !ok {
		refuse("WebAssembly has no instruction for %v on %v", op, shape)
	}
	return w
}

// argsOf returns v's operands in a scratch slice, each of the type that v expects.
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
		if has := b.values[arg].typ; !want.Nullable() && (has.Nullable() || b.f.Inst(arg).Op != ssa.Param) {
			arg = b.derive(t, wasm.Ref(has.Heap(), false), instr{op: wasm.OpRefAsNonNull, lane: proven}, arg)
		}
		b.args[i] = arg
	}
	return b.args
}
