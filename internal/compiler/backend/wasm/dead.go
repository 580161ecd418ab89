package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// dropDeadStores removes the writes to locals that nothing reads any more, now
// that values pass between blocks on the stack. It looks at the first 64 colours,
// which short-lived values have.
func (b *Backend) dropDeadStores() {
	const maxRounds = 16
	for round, changed := 0, true; changed; round++ {
		if round == maxRounds {
			return
		}
		changed = false
		for _, block := range slices.Backward(b.f.Blocks) {
			n, live := b.node(block), b.liveOut(block)
			for _, in := range slices.Backward(n.code) {
				live = liveBefore(in, live)
			}
			if live != n.live {
				n.live = live
				changed = changed || slices.ContainsFunc(block.Preds, func(e ssa.Edge) bool { return e.Block.ID >= block.ID })
			}
		}
	}
	for _, block := range b.f.Blocks {
		n, live, dropped := b.node(block), b.liveOut(block), false
		for i, in := range slices.Backward(n.code) {
			if in.namesLocal() && in.op != wasm.OpLocalGet && in.x < 64 && live>>in.x&1 == 0 {
				if n.code[i], dropped = (instr{op: wasm.OpNop}), true; in.op == wasm.OpLocalSet {
					n.code[i].op = wasm.OpDrop
				}
			}
			live = liveBefore(in, live)
		}
		if dropped {
			n.code = b.appendAll(n.code[:0], n.code)
		}
	}
}

func (b *Backend) liveOut(block *ssa.Block) (live uint64) {
	for _, e := range block.Succs {
		live |= b.node(e.Block).live
	}
	return live
}

func liveBefore(in instr, live uint64) uint64 {
	switch in.op {
	case wasm.OpLocalGet:
		return live | 1<<in.x
	case wasm.OpLocalSet, wasm.OpLocalTee:
		return live &^ (1 << in.x)
	}
	return live
}
