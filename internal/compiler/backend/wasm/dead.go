package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Threading jumps and passing values between blocks on the stack leave writes to locals that
// nothing reads. They are found by the usual backward data flow, on one word of bits for each
// block. So only the first colours are tracked, which are those that short-lived values get.
const trackedColours = 64

func (b *Backend) dropDeadStores() {
	if converged := b.findLiveColours(); !converged {
		return
	}
	for _, block := range b.f.Blocks {
		n := b.node(block)
		live := b.liveOut(block)
		changed := false
		for i, in := range slices.Backward(n.code) {
			isDead := in.writesLocal() && in.x < trackedColours && live&(1<<in.x) == 0
			if isDead {
				n.code[i] = withoutStore(in)
				changed = true
			}
			live = liveBefore(in, live)
		}
		if changed {
			n.code = b.peepholeAll(n.code[:0], n.code)
		}
	}
}

// withoutStore returns what does to the stack what a local.set or local.tee does.
func withoutStore(in instr) instr {
	if in.op == wasm.OpLocalSet {
		return instr{op: wasm.OpDrop}
	}
	return instr{op: wasm.OpNop}
}

// findLiveColours sets each node's live. It gives up if loops are nested so deeply that the
// sets do not settle in a few rounds.
func (b *Backend) findLiveColours() (converged bool) {
	const maxRounds = 16
	for range maxRounds {
		converged = true
		for _, block := range slices.Backward(b.f.Blocks) {
			n := b.node(block)
			live := b.liveOut(block)
			for _, in := range slices.Backward(n.code) {
				live = liveBefore(in, live)
			}
			// Only a back edge leads here from a block that this round has already visited.
			if live != n.live && isLoopHeader(block) {
				converged = false
			}
			n.live = live
		}
		if converged {
			return true
		}
	}
	return false
}

func (b *Backend) liveOut(block *ssa.Block) (live uint64) {
	for _, e := range block.Succs {
		live |= b.node(e.Block).live
	}
	return live
}

// liveBefore returns the colours that are live before in, given those that are live after it.
// The bit of an untracked colour is shifted out.
func liveBefore(in instr, live uint64) uint64 {
	switch in.op {
	case wasm.OpLocalGet:
		return live | 1<<in.x
	case wasm.OpLocalSet, wasm.OpLocalTee:
		return live &^ (1 << in.x)
	}
	return live
}
