package translate

import (
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// instruction translates one reachable instruction. Those that map straight to one operation
// have no case here, since the tables of package ssa describe them.
func (t *Translator) instruction(in *wasm.Instr) {
	switch in.Op {
	case wasm.OpLocalGet:
		t.push(t.vars.Get(t.local(in.X)))
	case wasm.OpLocalSet:
		t.vars.Set(t.local(in.X), t.pop())
	case wasm.OpLocalTee:
		t.vars.Set(t.local(in.X), t.peek())
	case wasm.OpI32Const:
		t.push(t.Const(ssa.I32, in.Value))
	case wasm.OpI64Const:
		t.push(t.Const(ssa.I64, in.Value))
	case wasm.OpF32Const:
		t.push(t.Const(ssa.F32, in.Value))
	case wasm.OpF64Const:
		t.push(t.Const(ssa.F64, in.Value))
	case wasm.OpV128Const:
		t.push(t.VectorConst([2]uint64{in.Value, in.High}))
	case wasm.OpI32Eqz, wasm.OpI64Eqz:
		t.push(t.BinaryConst(ssa.Eq, t.pop(), 0))
	case wasm.OpNop:
	case wasm.OpDrop:
		t.pop()
	case wasm.OpSelect, wasm.OpSelectTyped:
		args := t.popN(3)
		yes, no, cond := args[0], args[1], args[2]
		t.push(t.Select(cond, yes, no))
	case wasm.OpI64Add128, wasm.OpI64Sub128, wasm.OpI64MulWideS, wasm.OpI64MulWideU:
		t.wide(in.Op)

	case wasm.OpUnreachable:
		t.Trap(trap.Unreachable)
	case wasm.OpBlock, wasm.OpLoop, wasm.OpIf, wasm.OpTry, wasm.OpTryTable:
		t.begin(in)
	case wasm.OpElse:
		t.beginElse()
	case wasm.OpEnd:
		t.end()
	case wasm.OpBr:
		t.branch(t.frameAt(in.X))
	case wasm.OpReturn:
		t.branch(&t.frames[t.body.frame])
	case wasm.OpBrIf:
		t.branchIf(t.pop(), t.frameAt(in.X))
	case wasm.OpBrTable:
		t.branchTable(in)
	case wasm.OpBrOnNull, wasm.OpBrOnNonNull:
		t.branchOnNull(in)
	case wasm.OpBrOnCast, wasm.OpBrOnCastFail:
		t.branchOnCast(in)

	case wasm.OpCall, wasm.OpCallIndirect, wasm.OpCallRef,
		wasm.OpReturnCall, wasm.OpReturnCallIndirect, wasm.OpReturnCallRef:
		t.call(in)

	case wasm.OpThrow:
		payload := t.popN(len(t.module.tagParams(in.X)))
		exception := t.EmitList(ssa.Inst{Op: ssa.ExnNew, Type: ssa.Ref, Aux: ssa.IndexAux(in.X)}, payload...)
		t.throw(exception, t.handler())
	case wasm.OpThrowRef:
		exception := t.pop()
		t.TrapIf(t.isNull(exception), trap.NullException)
		t.throw(exception, t.handler())
	case wasm.OpRethrow:
		exception := t.vars.Get(t.frameAt(in.X).exception)
		t.throw(exception, t.handler())
	case wasm.OpCatch, wasm.OpCatchAll:
		t.beginCatch(in)
	case wasm.OpDelegate:
		t.delegate(in.X)

	default:
		if a := &t.accesses[in.Op]; a.Op != ssa.Invalid {
			t.access(in, a)
		} else if form := t.forms[in.Op]; form.Op.Has(ssa.Regular) {
			t.regular(in, form)
		} else {
			t.named(in, form.Op)
		}
	}
}

// local returns the variable of one of the active body's locals.
func (t *Translator) local(index uint32) ssa.Variable {
	return t.body.firstLocal + ssa.Variable(index)
}

// regular translates a numeric or vector instruction, whose types are the same in every module.
func (t *Translator) regular(in *wasm.Instr, form ssa.Form) {
	info := in.Op.Info()
	inst := ssa.Inst{Op: form.Op, Shape: form.Shape, Type: ssa.TypeOf(info.Results[0], nil)}
	for i := len(info.Params) - 1; i >= 0; i-- {
		inst.Args[i] = t.pop()
	}
	switch info.Immediates {
	case wasm.ImmLane:
		inst.Imm = uint64(in.Lane)
	case wasm.ImmShuffle:
		inst.Args[2] = t.VectorConst([2]uint64{in.Value, in.High})
	}
	if t.module.options.Deterministic {
		t.push(t.deterministic(inst))
	} else {
		t.push(t.Emit(inst))
	}
}

// wide translates 128-bit arithmetic into operations on the halves.
func (t *Translator) wide(op wasm.Op) {
	var low, high ssa.Value
	switch op {
	case wasm.OpI64MulWideS, wasm.OpI64MulWideU:
		args := t.popN(2)
		mulHigh := ssa.MulHighU
		if op == wasm.OpI64MulWideS {
			mulHigh = ssa.MulHighS
		}
		low = t.Binary(ssa.Mul, args[0], args[1])
		high = t.Binary(mulHigh, args[0], args[1])
	case wasm.OpI64Add128:
		args := t.popN(4)
		xLow, xHigh, yLow, yHigh := args[0], args[1], args[2], args[3]
		low = t.Binary(ssa.Add, xLow, yLow)
		carry := t.Unary(ssa.ExtendI32U, ssa.I64, t.Binary(ssa.LtU, low, xLow))
		high = t.Binary(ssa.Add, t.Binary(ssa.Add, xHigh, yHigh), carry)
	case wasm.OpI64Sub128:
		args := t.popN(4)
		xLow, xHigh, yLow, yHigh := args[0], args[1], args[2], args[3]
		low = t.Binary(ssa.Sub, xLow, yLow)
		borrow := t.Unary(ssa.ExtendI32U, ssa.I64, t.Binary(ssa.LtU, xLow, yLow))
		high = t.Binary(ssa.Sub, t.Binary(ssa.Sub, xHigh, yHigh), borrow)
	}
	t.stack = append(t.stack, low, high)
}

// named translates an instruction into the operation of the same name, whose
// types depend on the module.
func (t *Translator) named(in *wasm.Instr, op ssa.Op) {
	inst := ssa.Inst{Op: op, Type: t.resultType(in, op)}
	if op.Info().Aux == ssa.AuxIndex {
		inst.Aux = ssa.IndexAux(in.X)
	}
	switch op.Info().Imm {
	case ssa.ImmNumber:
		inst.Imm = uint64(in.Y)
	case ssa.ImmType:
		inst.Imm = uint64(in.Type)
	}
	operands := t.popN(t.operandCount(in, op))
	v := t.EmitList(inst, operands...)
	if inst.Type != ssa.Void {
		t.push(v)
	}
}

func (t *Translator) operandCount(in *wasm.Instr, op ssa.Op) int {
	switch op {
	case ssa.StructNew:
		return len(t.module.Types[in.X].Fields)
	case ssa.ArrayNewFixed:
		return int(in.Y)
	case ssa.ArrayFill, ssa.ArrayInitData, ssa.ArrayInitElem:
		return 4
	case ssa.ArrayCopy:
		return 5
	}
	return int(op.Info().Arity)
}

func (t *Translator) resultType(in *wasm.Instr, op ssa.Op) ssa.Type {
	m := t.module
	switch op {
	case ssa.GlobalGet:
		return t.typeOf(m.GlobalTypes[in.X].Type)
	case ssa.MemorySize, ssa.MemoryGrow:
		return t.typeOf(m.MemoryTypes[in.X].IndexType())
	case ssa.TableSize, ssa.TableGrow:
		return t.typeOf(m.TableTypes[in.X].IndexType())
	case ssa.TableGet:
		return t.typeOf(m.TableTypes[in.X].Elem)
	case ssa.StructGet:
		return t.typeOf(m.Types[in.X].Fields[in.Y].Type)
	case ssa.ArrayGet:
		return t.typeOf(m.Types[in.X].Fields[0].Type)
	case ssa.RefNull, ssa.RefCast:
		return t.typeOf(in.Type)
	case ssa.RefAsNonNull:
		return t.TypeOf(t.peek())
	case ssa.RefFunc:
		return ssa.FuncRef
	case ssa.RefIsNull, ssa.RefEq, ssa.RefTest, ssa.I31GetS, ssa.I31GetU,
		ssa.StructGetS, ssa.StructGetU, ssa.ArrayGetS, ssa.ArrayGetU, ssa.ArrayLen:
		return ssa.I32
	case ssa.RefI31, ssa.AnyConvertExtern, ssa.ExternConvertAny:
		return ssa.Ref
	}
	if op.Has(ssa.Safepoint) { // it allocates an object
		return ssa.Ref
	}
	return ssa.Void
}

func (t *Translator) isNull(ref ssa.Value) ssa.Value {
	return t.Emit(ssa.Inst{Op: ssa.RefIsNull, Type: ssa.I32, Args: [3]ssa.Value{ref}})
}
