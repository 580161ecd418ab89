package wasm

import (
	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm"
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
func (b *Backend) selectNext(insts []ir.Value) int {
	v := insts[0]
	inst := *b.f.Inst(v)
	switch op := inst.Op; {
	case op.Has(ir.IsCall):
		return b.selectCall(insts)
	case op.HasAddress():
		return b.selectAccess(insts)
	case op.Computes():
		return b.selectArithmetic(insts)
	case op.Class() == ir.ClassException:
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
		b.selectSymbol(v, inst.Index(), int64(inst.Imm))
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
	if inst.TrapCode() != trap.NullException {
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
		if effect = pure; b.module.GlobalTypes[inst.Index()].Mutable {
			effect = readsGlobal
		}
	case ir.RefAsNonNull:
		if b.values[v].typ == untypedNull {
			b.define(ir.None, ordered, b.argsOf(v), instr{op: wasm.OpRefAsNonNull}, instr{op: wasm.OpDrop})
			return
		}
	}
	in := instr{op: b.opFor(inst.Op, ir.Void), x: inst.Aux.Bits(), y: inst.Imm}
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
