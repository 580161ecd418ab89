package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An arm of a branch often does nothing but push a constant or a local, and then pass it to a
// join or return it. That is called a lone value. It is harmless to push on both paths, so it
// can go below the condition, and the arm needs no if. Two lone values make a select, and one
// makes a br_if that carries a value.

// loneValue returns the instruction that pushes a block's lone value, if it has one.
func (b *Backend) loneValue(block *ssa.Block) (instr, bool) {
	if len(block.Preds) != 1 {
		return instr{}, false
	}
	code := b.node(block).code
	passesValue := len(code) == 1 && b.jumps(block) && b.node(block.Succs[0].Block).param != ssa.Void
	returnsValue := len(code) == 2 && code[1].op == wasm.OpReturn && len(b.signature.Results) == 1
	if !passesValue && !returnsValue {
		return instr{}, false
	}
	in := code[0]
	isNumber := in.op >= wasm.OpI32Const && in.op <= wasm.OpF64Const
	return in, isNumber || in.op == wasm.OpLocalGet
}

// conditionStart returns where the last statement of code starts, which is where lone values
// can be pushed. It returns -1 if that is not known, or if the statement changes one of them.
func conditionStart(code []instr, values ...instr) int {
	for i, in := range slices.Backward(code) {
		readsIt := func(value instr) bool { return value.op == wasm.OpLocalGet && value.x == in.x }
		if in.writesLocal() && slices.ContainsFunc(values, readsIt) {
			break
		}
		if in.below == emptyStack {
			return i
		}
	}
	return -1
}

// formSelects replaces each branch between two lone values with a select.
func (b *Backend) formSelects() {
	changed := false
	for _, block := range b.f.Blocks {
		if b.terminator(block).Op != ssa.Branch {
			continue
		}
		if formed := b.formSelect(block); formed {
			changed = true
		}
	}
	if changed {
		b.tidyFlow()
	}
}

func (b *Backend) formSelect(block *ssa.Block) bool {
	yes, no := block.Succs[0].Block, block.Succs[1].Block
	first, firstIsLone := b.loneValue(yes)
	second, secondIsLone := b.loneValue(no)
	if !firstIsLone || !secondIsLone || !b.canShareEnd(yes, no) {
		return false
	}
	n := b.node(block)
	start := conditionStart(n.code, first, second)
	if start < 0 {
		return false
	}
	condition := n.code[start:]
	condition[0].below = deepStack
	if b.negationCost(condition) < 0 {
		condition = b.negate(condition)
		first, second = second, first
	}
	values := []instr{first, second.on(deepStack)}
	end := b.node(yes).code[1:] // a return, or nothing
	n.code = b.concat(n.code[:start], slices.Concat(values, condition, []instr{{op: wasm.OpSelect}}, end)...)
	b.cutSuccs(block, b.terminator(yes).Op)
	for _, e := range yes.Succs {
		block.AddSucc(e.Block)
	}
	return true
}

// canShareEnd reports whether two blocks do the same with their lone values, and those are of
// a type that a plain select takes.
func (b *Backend) canShareEnd(x, y *ssa.Block) bool {
	if b.jumps(x) != b.jumps(y) {
		return false
	}
	if b.jumps(x) {
		return x.Succs[0].Block == y.Succs[0].Block
	}
	return !b.signature.Results[0].IsRef()
}

// writeValueBranch writes a br_if that carries the lone value of an arm, and reports whether it
// could. The arm is taken if the condition holds or, with negated, if it does not. The code of the
// branching block is in the body from codeStart on.
func (b *Backend) writeValueBranch(codeStart int, arm, follow *ssa.Block, negated bool) bool {
	value, isLone := b.loneValue(arm)
	if !isLone || codeStart > len(b.body) {
		return false
	}
	if negated && b.negationCost(b.body) > 0 {
		return false
	}
	start := conditionStart(b.body[codeStart:], value)
	if start < 0 {
		return false
	}
	var join *ssa.Block // stays nil if the arm returns
	if b.jumps(arm) {
		join = arm.Succs[0].Block
		if join == follow || !b.hasLabel(join) {
			return false
		}
	}

	if negated {
		b.body = b.negate(b.body)
	}
	b.body = slices.Insert(b.body, codeStart+start, value)
	if join != nil {
		b.writeJump(wasm.OpBrIf, join)
	} else {
		functionLabel := uint32(len(b.scopes) - 1)
		b.body = append(b.body, instr{op: wasm.OpBrIf, x: functionLabel})
	}
	b.body = append(b.body, instr{op: wasm.OpDrop}) // A br_if that is not taken leaves the value.
	return true
}
