package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An arm that only pushes a constant or a local needs no if: its value can go
// below the condition, for a select or a br_if to take.

// loneValue returns the instruction of a block that only hands a value to its
// successor or returns it, and that only one edge leads to.
func (b *Backend) loneValue(block *ssa.Block) (instr, bool) {
	code := b.node(block).code
	switch {
	case len(block.Preds) != 1:
		return instr{}, false
	case len(code) == 1 && b.jumps(block) && b.node(block.Succs[0].Block).param != ssa.Void:
	case len(code) == 2 && code[1].op == wasm.OpReturn && len(b.signature.Results) == 1:
	default:
		return instr{}, false
	}
	in := code[0]
	return in, in.op == wasm.OpLocalGet || in.op >= wasm.OpI32Const && in.op <= wasm.OpF64Const
}

// conditionStart returns where the last statement of code starts, or -1 if that
// is not known or the statement changes one of the values.
func conditionStart(code []instr, values ...instr) int {
	for i, in := range slices.Backward(code) {
		if in.namesLocal() && in.op != wasm.OpLocalGet &&
			slices.ContainsFunc(values, func(v instr) bool { return v.op == wasm.OpLocalGet && v.x == in.x }) {
			break
		}
		if in.below == emptyStack {
			return i
		}
	}
	return -1
}

// formSelects replaces the branches between two lone values.
func (b *Backend) formSelects() {
	changed := false
	for _, block := range b.f.Blocks {
		if b.exit(block).Op != ssa.Branch {
			continue
		}
		yes, no, n := block.Succs[0].Block, block.Succs[1].Block, b.node(block)
		first, firstIsLone := b.loneValue(yes)
		second, secondIsLone := b.loneValue(no)
		if !firstIsLone || !secondIsLone || b.jumps(yes) != b.jumps(no) ||
			b.jumps(yes) && yes.Succs[0].Block != no.Succs[0].Block || !b.jumps(yes) && b.signature.Results[0].IsRef() {
			continue
		}
		start := conditionStart(n.code, first, second)
		if start < 0 {
			continue
		}
		condition := n.code[start:]
		if condition[0].below = deep; b.negationCost(condition) < 0 {
			condition, first, second = b.negate(condition), second, first
		}
		n.code = b.join(n.code[:start], slices.Concat([]instr{first, second.on(deep)}, condition, []instr{{op: wasm.OpSelect}}, b.node(yes).code[1:])...)
		b.cutSuccs(block, b.exit(yes).Op)
		for _, e := range yes.Succs {
			block.AddSucc(e.Block)
		}
		changed = true
	}
	if changed {
		b.tidyFlow()
	}
}

// writeValueBranch writes a br_if that carries the lone value of the block yes, if
// it can. The branching block's code is in the body from the given index on.
func (b *Backend) writeValueBranch(from int, yes, follow *ssa.Block, negated bool) bool {
	value, isLone := b.loneValue(yes)
	if !isLone || negated && b.negationCost(b.body) > 0 || from > len(b.body) {
		return false
	}
	start := conditionStart(b.body[from:], value)
	if start < 0 || b.jumps(yes) && (yes.Succs[0].Block == follow || !b.isLabel(yes.Succs[0].Block)) {
		return false
	}
	if negated {
		b.body = b.negate(b.body)
	}
	if b.body = slices.Insert(b.body, from+start, value); b.jumps(yes) {
		b.writeJump(wasm.OpBrIf, yes.Succs[0].Block)
	} else {
		b.body = append(b.body, instr{op: wasm.OpBrIf, x: uint32(len(b.scopes) - 1)})
	}
	b.body = append(b.body, instr{op: wasm.OpDrop})
	return true
}
