package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// A loop that can be entered at the side gets a new header, which tests a local:
//
//	test:     if label != 0 goto dispatch else goto header
//	dispatch: label = 0; goto one of the side entries
//
// Only a side entry sets the label, so that the usual ways in and around the loop
// cost one test. No code is copied. Outer loops go first, since the edges from a
// dispatch block may enter the loops inside at the side. So an edge into many
// nested loops is handled once for each, which a bound on the effort keeps in check.

type dispatcher struct {
	sideEdges [][]ssa.Edge // by loop; each is a block and the index of its outgoing edge
	targets   []*ssa.Block
	cases     []uint32
	numbers   []uint32 // by block, of a side entry of the current loop; else 0
	label     int32
	// caseSpans holds, for each successor of a Switch, where its cases lie in the table.
	caseSpans map[*ssa.Block][]span
}

// addDispatchers leaves the graph sorted and its loops found, as mergeTails needs it.
func (b *Backend) addDispatchers() {
	g := &b.graph
	g.FindLoops()
	if !slices.ContainsFunc(g.Loops, func(loop cfg.Loop) bool { return loop.Irreducible }) {
		return
	}
	b.label, b.caseSpans = b.newColour(wasm.I32), map[*ssa.Block][]span{}
	b.effort = baseEffort + effortPerUse*(len(b.code)+len(b.f.Blocks))
	b.numbers = container.Zeroed(b.numbers, len(b.f.Blocks))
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

// noteSideEdges files each edge from a block under the outermost loop that it
// enters, unless by the header. The block is in the loops that beside is in.
func (b *Backend) noteSideEdges(from *ssa.Block, beside int32) {
	g := &b.graph
	for i, e := range from.Succs {
		entered := cfg.NoLoop
		for loop := g.LoopOf(e.Block.ID); !g.InLoop(beside, loop); loop = g.Loops[loop].Parent {
			entered = loop
			b.dispatchWork(1)
		}
		if entered != cfg.NoLoop && g.Loops[entered].Header != e.Block {
			b.sideEdges[entered] = append(b.sideEdges[entered], ssa.Edge{Block: from, Index: int32(i)})
		}
	}
}

func (b *Backend) dispatchWork(steps int) {
	if b.effort -= steps; b.effort < 0 {
		refuse("it is too complex to compile: it has too many branches into the middle of loops for its size")
	}
}

func (b *Backend) addDispatcher(header *ssa.Block, edges []ssa.Edge) {
	test := b.newBlock(ssa.Branch, get(b.label))
	for len(header.Preds) > 0 {
		b.redirect(header.Preds[0].Block, header.Preds[0].Index, test)
	}
	dispatch := b.newBlock(ssa.Switch)
	test.AddSucc(dispatch)
	test.AddSucc(header)
	from := edges[0].Block
	if b.exit(from).Op == ssa.Switch && !slices.ContainsFunc(edges, func(e ssa.Edge) bool { return e.Block != from }) {
		b.repeatSwitch(edges, test, dispatch)
	} else {
		b.numberEntries(edges, test, dispatch)
	}
	if b.setSwitch(dispatch, b.targets); len(dispatch.Succs) == 1 {
		b.exit(dispatch).Op, b.node(dispatch).code = ssa.Jump, b.join(nil, i32Const(0), set(b.label))
	}
	b.noteSideEdges(dispatch, header.ID)
}

// enterWith returns a block that sets the label and goes to a loop's test.
func (b *Backend) enterWith(label uint32, test *ssa.Block) *ssa.Block {
	block := b.newBlock(ssa.Jump, i32Const(label).on(emptyStack), set(b.label).on(holding(ssa.I32)))
	block.AddSucc(test)
	return block
}

// numberEntries makes the label say which entry is meant.
func (b *Backend) numberEntries(edges []ssa.Edge, test, dispatch *ssa.Block) {
	b.targets = append(b.targets[:0], nil)
	for _, e := range edges {
		to := e.Block.Succs[e.Index].Block
		if b.numbers[to.ID] == 0 {
			b.numbers[to.ID], b.targets = uint32(len(b.targets)), append(b.targets, to)
		}
		b.redirect(e.Block, e.Index, b.enterWith(b.numbers[to.ID], test))
	}
	b.targets[0] = b.targets[1]
	for _, to := range b.targets {
		b.numbers[to.ID] = 0
	}
	b.node(dispatch).code = b.join(nil, get(b.label), i32Const(0), set(b.label))
}

// repeatSwitch serves side entries that all come from one table, as where a
// function resumes. The dispatch block looks the same index up in its part of it.
func (b *Backend) repeatSwitch(edges []ssa.Edge, test, dispatch *ssa.Block) {
	from := edges[0].Block
	spans := b.spansOfCases(from)
	needed := spans[edges[0].Index]
	for _, e := range edges {
		b.numbers[from.Succs[e.Index].Block.ID] = 1
		needed = span{min(needed.first, spans[e.Index].first), max(needed.limit, spans[e.Index].limit)}
	}
	b.dispatchWork(int(needed.limit - needed.first))
	b.targets = b.targets[:0]
	for _, succ := range part(b.f.Cases(from.Insts[0]), needed) {
		to := from.Succs[succ].Block
		if int(to.ID) >= len(b.numbers) || b.numbers[to.ID] == 0 { // never taken
			to = b.targets[len(b.targets)-1]
		}
		b.targets = append(b.targets, to)
	}
	index, base := b.switchIndex(from)
	base += uint32(needed.first)
	entry := b.enterWith(1, test)
	for _, e := range edges {
		b.numbers[from.Succs[e.Index].Block.ID] = 0
		b.redirect(from, e.Index, entry)
	}
	code := []instr{i32Const(0), set(b.label), get(index)}
	if base != 0 {
		code = append(code, i32Const(base), instr{op: wasm.OpI32Sub})
	}
	b.node(dispatch).code = b.join(code)
}

func (b *Backend) spansOfCases(block *ssa.Block) []span {
	spans, known := b.caseSpans[block]
	if !known {
		spans = make([]span, len(block.Succs))
		for i, succ := range b.f.Cases(block.Insts[0]) {
			if spans[succ].limit == 0 {
				spans[succ].first = int32(i)
			}
			spans[succ].limit = int32(i + 1)
		}
		b.caseSpans[block] = spans
	}
	return spans
}

// switchIndex returns a local and a constant whose difference is a Switch's index.
func (b *Backend) switchIndex(block *ssa.Block) (local int32, base uint32) {
	n := b.node(block)
	code := n.code
	if last := len(code) - 1; last > 1 && code[last].op == wasm.OpI32Sub && code[last-1].op == wasm.OpI32Const && code[last-1].lane == 0 {
		code, base = code[:last-1], uint32(code[last-1].y)
	}
	if last := code[len(code)-1]; last.op == wasm.OpLocalGet || last.op == wasm.OpLocalTee {
		return int32(last.x), base
	}
	local = b.newColour(wasm.I32)
	n.code = b.join(n.code, tee(local))
	return local, 0
}
