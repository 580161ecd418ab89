package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// threadJumps lets a block that sets a flag to a constant skip a successor that does nothing but
// test that flag. Inlining leaves many such pairs.
func (b *Backend) threadJumps() {
	changed := false
	for _, test := range b.f.Blocks {
		flag, negated, ok := b.flagTest(test)
		// Skipping a loop's header would give the loop a second entry.
		if !ok || isLoopHeader(test) {
			continue
		}
		// Going backward, since redirect removes the predecessor.
		for i := len(test.Preds) - 1; i >= 0; i-- {
			from := test.Preds[i].Block
			constant, known := lastConstant(b.node(from).code, flag)
			if !known || !b.jumps(from) {
				continue
			}
			to := test.Succs[0].Block
			if isSet := constant != 0; isSet == negated {
				to = test.Succs[1].Block
			}
			b.redirect(from, 0, to)
			changed = true
		}
	}
	if changed {
		b.graph.Sort(b.f)
		b.dropDeadStores()
		b.tidyFlow()
	}
}

// flagTest matches a block that only branches on a local, or on its negation.
func (b *Backend) flagTest(block *ssa.Block) (local uint32, negated, ok bool) {
	if b.terminator(block).Op != ssa.Branch {
		return 0, false, false
	}
	code := b.node(block).code
	negated = len(code) == 2 && code[1].op == wasm.OpI32Eqz
	if len(code) != 1 && !negated {
		return 0, false, false
	}
	return code[0].x, negated, code[0].op == wasm.OpLocalGet
}

func isLoopHeader(block *ssa.Block) bool {
	return slices.ContainsFunc(block.Preds, func(e ssa.Edge) bool { return cfg.IsBackEdge(e.Block, block) })
}

// lastConstant returns the i32 that code leaves in a local, if its last write is of a constant.
func lastConstant(code []instr, local uint32) (uint64, bool) {
	for i, in := range slices.Backward(code) {
		if in.writesLocal() && in.x == local {
			if i == 0 || !code[i-1].isPlainI32() {
				break
			}
			return code[i-1].y, true
		}
	}
	return 0, false
}
