package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// threadJumps lets a block that sets a flag to a constant skip the block that does
// nothing but test it, as inlining leaves them. It enters no loop at the side.
func (b *Backend) threadJumps() {
	changed := false
	for _, test := range b.f.Blocks {
		code := b.node(test).code
		negated := len(code) == 2 && code[1].op == wasm.OpI32Eqz
		if b.exit(test).Op != ssa.Branch || len(code) != 1 && !negated || code[0].op != wasm.OpLocalGet ||
			slices.ContainsFunc(test.Preds, func(e ssa.Edge) bool { return cfg.IsBackEdge(e.Block, test) }) {
			continue
		}
		for i := len(test.Preds) - 1; i >= 0; i-- {
			from := test.Preds[i].Block
			if flag, ok := lastConstant(b.node(from).code, code[0].x); ok && b.jumps(from) {
				succ := 0
				if flag == 0 != negated {
					succ = 1
				}
				b.redirect(from, 0, test.Succs[succ].Block)
				changed = true
			}
		}
	}
	if changed {
		b.graph.Sort(b.f)
		b.dropDeadStores()
		b.tidyFlow()
	}
}

// lastConstant returns the number that code leaves in a local, if it is plain to see.
func lastConstant(code []instr, local uint32) (uint64, bool) {
	for i, in := range slices.Backward(code) {
		if in.x == local && (in.op == wasm.OpLocalSet || in.op == wasm.OpLocalTee) {
			if i == 0 || code[i-1].op != wasm.OpI32Const || code[i-1].lane == symbolic {
				break
			}
			return code[i-1].y, true
		}
	}
	return 0, false
}
