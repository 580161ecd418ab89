package translate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

func (t *Translator) emitReturn() {
	t.budgetOperands(len(t.Signature.Results))
	t.End(ssa.Inst{Op: ssa.Return}, t.peekN(len(t.Signature.Results))...)
}

// branch ends the block with a jump to f. A branch to the outermost function's frame is a return.
func (t *Translator) branch(f *controlFrame) {
	if f == &t.frames[0] {
		t.checkReturn()
		t.emitReturn()
		return
	}
	t.Jump(t.target(f))
}

func (t *Translator) branchIf(cond ssa.Value, f *controlFrame) {
	next := t.NewBlock()
	taken := t.target(f)
	t.Branch(cond, taken, next, t.hint())
	t.proceed(next)
}

func (t *Translator) branchTable(in *wasm.Instr) {
	index := t.pop()
	t.targets = t.targets[:0]
	for _, depth := range append(in.Labels, in.X) { // the default comes last
		t.targets = append(t.targets, t.carryOnce(t.frameAt(depth)))
	}
	t.noteDispatch()
	t.Switch(index, t.targets)
}

// carryOnce is carry for a frame that one table may name many times.
func (t *Translator) carryOnce(f *controlFrame) *ssa.Block {
	if f.tableAt != t.Pos || f.label == nil {
		f.tableAt = t.Pos
		t.carry(f)
	}
	return f.label
}

// split ends the block with a branch on cond. The function taken fills and ends the block for a
// nonzero cond. Translation goes on in the other block, with the operands of before.
func (t *Translator) split(cond ssa.Value, taken func()) {
	height := len(t.stack)
	yes := t.NewBlock()
	no := t.NewBlock()
	t.Branch(cond, yes, no, ssa.NoHint)
	t.proceed(yes)
	taken()
	t.stack = t.stack[:height]
	t.enter(no)
}

// branchOnNull translates br_on_null and br_on_non_null.
func (t *Translator) branchOnNull(in *wasm.Instr) {
	ref := t.pop()
	f := t.frameAt(in.X)
	isNull := t.isNull(ref)
	if in.Op == wasm.OpBrOnNull {
		t.branchIf(isNull, f)
		t.push(t.refine(ref, anyNonNull))
		return
	}
	t.split(t.BinaryConst(ssa.Eq, isNull, 0), func() {
		t.push(t.refine(ref, anyNonNull))
		t.branch(f)
	})
}

// branchOnCast translates br_on_cast and br_on_cast_fail.
func (t *Translator) branchOnCast(in *wasm.Instr) {
	ref := t.pop()
	f := t.frameAt(in.X)
	cond := t.Emit(ssa.Inst{Op: ssa.RefTest, Type: ssa.I32, Imm: uint64(in.Type), Args: [3]ssa.Value{ref}})
	// These are the reference's types on the two edges. It cannot be null after failing a test
	// that lets null pass.
	taken := in.Type
	notTaken := wasm.Ref(in.From.Heap(), in.From.Nullable() && !in.Type.Nullable())
	if in.Op == wasm.OpBrOnCastFail {
		cond = t.BinaryConst(ssa.Eq, cond, 0)
		taken, notTaken = notTaken, taken
	}
	t.split(cond, func() {
		t.push(t.refine(ref, taken))
		t.branch(f)
	})
	t.push(t.refine(ref, notTaken))
}

// anyNonNull is the type with which refine says only that a reference is not null.
const anyNonNull wasm.ValType = 0

// refine returns ref, marked as having a type that the branch into this block has proved.
func (t *Translator) refine(ref ssa.Value, typ wasm.ValType) ssa.Value {
	return t.Emit(ssa.Inst{Op: ssa.RefRefine, Type: t.TypeOf(ref), Imm: uint64(typ), Args: [3]ssa.Value{ref}})
}

// hint returns what the module's branch hints say about the current instruction.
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
