package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// A wasm loop can be entered only at its top. In an irreducible graph, some loop also has side
// edges, which lead from outside it to a block other than its header: a side entry. Such a loop
// gets a new header, test, which reads a local called the selector:
//
//	test:     if selector != 0 goto dispatch else goto header
//	dispatch: selector = 0; goto one of the side entries
//
// Each side edge now sets the selector and goes to test. Nothing else sets it, so the usual ways
// into and around the loop pay for one predictable branch. No code is copied.
//
// Outer loops go first, since an edge from a dispatch block may be a side edge of an inner loop.
// So an edge into many nested loops is handled once for each. If that takes more effort than
// liveness is allowed, the function is refused.

type dispatcher struct {
	sideEdges [][]ssa.Edge // by loop; each is a block and the index of its outgoing edge
	selector  int32        // a colour, which all loops share
	// entryNumbers is, by block, not 0 for the side entries of the loop being handled.
	entryNumbers []uint32
	// caseSpans caches the results of spansOfCases.
	caseSpans map[*ssa.Block][]span
	// These are buffers for the table of a Switch.
	targets []*ssa.Block
	cases   []uint32
}

// addDispatchers makes the graph reducible. It leaves the blocks sorted and the loops found, as
// mergeTails needs them.
func (b *Backend) addDispatchers() {
	g := &b.graph
	g.FindLoops()
	if !slices.ContainsFunc(g.Loops, func(loop cfg.Loop) bool { return loop.Irreducible }) {
		return
	}
	b.selector = b.newColour(wasm.I32)
	b.caseSpans = map[*ssa.Block][]span{}
	b.effort = baseEffort + effortPerUse*(len(b.code)+len(b.f.Blocks))
	b.entryNumbers = container.Zeroed(b.entryNumbers, len(b.f.Blocks))
	b.sideEdges = container.Sized(b.sideEdges, len(g.Loops))
	for id := range b.sideEdges {
		b.sideEdges[id] = b.sideEdges[id][:0]
	}
	for _, block := range b.f.Blocks {
		b.noteSideEdges(block, block.ID)
	}
	for id := len(g.Loops) - 1; id > 0; id-- {
		if edges := b.sideEdges[id]; len(edges) > 0 {
			b.addDispatcher(g.Loops[id].Header, edges)
		}
	}
	b.tidyFlow()
	g.FindLoops()
}

// noteSideEdges lists each edge from a block under the outermost loop that it enters, unless it
// leads to that loop's header. The graph does not know new blocks, so the block counts as being in
// the same loops as the one with the ID standIn.
func (b *Backend) noteSideEdges(from *ssa.Block, standIn int32) {
	g := &b.graph
	for i, e := range from.Succs {
		entered := cfg.NoLoop
		for loop := g.LoopOf(e.Block.ID); !g.InLoop(standIn, loop); loop = g.Loops[loop].Parent {
			entered = loop
			b.spendOnDispatch(1)
		}
		if entered != cfg.NoLoop && g.Loops[entered].Header != e.Block {
			b.sideEdges[entered] = append(b.sideEdges[entered], ssa.Edge{Block: from, Index: int32(i)})
		}
	}
}

func (b *Backend) spendOnDispatch(steps int) {
	b.effort -= steps
	if b.effort < 0 {
		refuse("it is too complex to compile: it has too many branches into the middle of loops for its size")
	}
}

// addDispatcher gives one loop its new header, and routes its side edges through that.
func (b *Backend) addDispatcher(header *ssa.Block, edges []ssa.Edge) {
	test := b.newBlock(ssa.Branch, get(b.selector))
	for len(header.Preds) > 0 {
		b.redirect(header.Preds[0].Block, header.Preds[0].Index, test)
	}
	dispatch := b.newBlock(ssa.Switch)
	test.AddSucc(dispatch)
	test.AddSucc(header)

	from := edges[0].Block
	fromElsewhere := func(e ssa.Edge) bool { return e.Block != from }
	if b.terminator(from).Op == ssa.Switch && !slices.ContainsFunc(edges, fromElsewhere) {
		b.repeatSwitch(edges, test, dispatch)
	} else {
		b.numberEntries(edges, test, dispatch)
	}
	b.setSwitch(dispatch, b.targets)
	if len(dispatch.Succs) == 1 {
		b.terminator(dispatch).Op = ssa.Jump
		b.node(dispatch).code = b.concat(nil, i32Const(0), set(b.selector))
	}
	b.noteSideEdges(dispatch, header.ID)
}

// enterWith returns a new block that sets the selector and goes to a loop's test.
func (b *Backend) enterWith(selector uint32, test *ssa.Block) *ssa.Block {
	block := b.newBlock(ssa.Jump, i32Const(selector).on(emptyStack), set(b.selector).on(holding(ssa.I32)))
	block.AddSucc(test)
	return block
}

// numberEntries numbers the side entries from 1, and has each side edge put its entry's number in
// the selector. It leaves the table for dispatch in b.targets.
func (b *Backend) numberEntries(edges []ssa.Edge, test, dispatch *ssa.Block) {
	b.targets = append(b.targets[:0], nil)
	for _, e := range edges {
		to := e.Block.Succs[e.Index].Block
		if b.entryNumbers[to.ID] == 0 {
			b.entryNumbers[to.ID] = uint32(len(b.targets))
			b.targets = append(b.targets, to)
		}
		entry := b.enterWith(b.entryNumbers[to.ID], test)
		b.redirect(e.Block, e.Index, entry)
	}
	b.targets[0] = b.targets[1] // Case 0 is never taken.
	for _, to := range b.targets {
		b.entryNumbers[to.ID] = 0
	}
	b.node(dispatch).code = b.concat(nil, get(b.selector), i32Const(0), set(b.selector))
}

// repeatSwitch serves side edges that all come from one Switch, as where a Go function resumes.
// They share one block that sets the selector to 1, and dispatch looks up the Switch's own index
// again, in the part of its table that concerns this loop. It leaves that part in b.targets.
func (b *Backend) repeatSwitch(edges []ssa.Edge, test, dispatch *ssa.Block) {
	from := edges[0].Block
	spans := b.spansOfCases(from)
	needed := spans[edges[0].Index]
	for _, e := range edges {
		b.entryNumbers[from.Succs[e.Index].Block.ID] = 1
		needed.first = min(needed.first, spans[e.Index].first)
		needed.limit = max(needed.limit, spans[e.Index].limit)
	}
	b.spendOnDispatch(int(needed.limit - needed.first))
	b.targets = b.targets[:0]
	for _, succ := range part(b.f.Cases(from.Insts[0]), needed) {
		to := from.Succs[succ].Block
		if isEntry := int(to.ID) < len(b.entryNumbers) && b.entryNumbers[to.ID] != 0; !isEntry {
			to = b.targets[len(b.targets)-1] // This case is never taken, so any target will do.
		}
		b.targets = append(b.targets, to)
	}

	index, base := b.switchIndex(from)
	base += uint32(needed.first)
	entry := b.enterWith(1, test)
	for _, e := range edges {
		b.entryNumbers[from.Succs[e.Index].Block.ID] = 0
		b.redirect(from, e.Index, entry)
	}
	code := []instr{i32Const(0), set(b.selector), get(index)}
	if base != 0 {
		code = append(code, i32Const(base), instr{op: wasm.OpI32Sub})
	}
	b.node(dispatch).code = b.concat(code)
}

// spansOfCases returns, for each successor of a Switch, the part of the table from its first
// case to its last.
func (b *Backend) spansOfCases(block *ssa.Block) []span {
	if spans, known := b.caseSpans[block]; known {
		return spans
	}
	spans := make([]span, len(block.Succs))
	for i, succ := range b.f.Cases(block.Insts[0]) {
		if spans[succ].limit == 0 {
			spans[succ].first = int32(i)
		}
		spans[succ].limit = int32(i + 1)
	}
	b.caseSpans[block] = spans
	return spans
}

// switchIndex returns a local and a constant such that local - base is the index of a Switch.
// If the index is in no local yet, it makes the block save it in a new one.
func (b *Backend) switchIndex(block *ssa.Block) (local int32, base uint32) {
	n := b.node(block)
	last := len(n.code) - 1
	subtractsConstant := last > 1 && n.code[last].op == wasm.OpI32Sub && n.code[last-1].isPlainI32()
	if subtractsConstant {
		base = uint32(n.code[last-1].y)
		last -= 2
	}
	if in := n.code[last]; in.op == wasm.OpLocalGet || in.op == wasm.OpLocalTee {
		return int32(in.x), base
	}
	local = b.newColour(wasm.I32)
	n.code = b.concat(n.code, tee(local))
	return local, 0
}
