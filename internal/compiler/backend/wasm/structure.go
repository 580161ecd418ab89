package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// Structure comes from the dominator tree, after Ramsey, "Beyond Relooper". A block
// with one forward edge into it is written where that edge is. Any other follows
// a wasm block that encloses its dominator, and the innermost of those is the if
// that the dominator ends with. A stack of tasks stands in for recursion.

// A placement is where a node goes in the nest.
type placement struct {
	joined, next *ssa.Block // the joins that it dominates, last first, as a list
	size         int32      // the blocks that it dominates
	backEdges    int32      // not yet written
	label, loop  int32      // the scopes that branches to it name
	isJoin       bool
	// escapes is the least ID among the dominators of the blocks that it and those
	// below it lead to. If that is before it, control can leave this subtree.
	escapes int32
}

// A scope is an open block, loop or if.
type scope struct {
	opener  int32      // in structurer.body
	header  *ssa.Block // of a loop
	reached bool       // something other than its last instruction leads to its end
}

// A task is something left to write. When it is done, control falls to follow,
// or out of the function if that is nil.
type task struct {
	step          step
	block, follow *ssa.Block
}

type step uint8

const (
	stepBlock     step = iota
	stepEdge           // go to block
	stepElse           // start the else arm, and go to block
	stepMaybeElse      // the same if the first arm falls through; otherwise end the if first
	stepEnd
)

type structurer struct {
	body      []instr
	labels    []uint32 // of br_tables
	scopes    []scope
	tasks     []task
	reachable bool // control can get to the end of body
}

func (b *Backend) structure() {
	b.survey()
	b.body, b.labels = b.body[:0], b.labels[:0]
	b.scopes = append(b.scopes[:0], scope{})
	b.tasks = append(b.tasks[:0], task{stepBlock, b.f.Entry(), nil})
	for len(b.tasks) > 0 {
		t := container.Pop(&b.tasks)
		switch t.step {
		case stepBlock:
			b.writeBlock(t.block, t.follow)
		case stepEdge:
			b.writeEdge(t.block, t.follow)
		case stepEnd:
			b.closeScope()
		case stepMaybeElse:
			if !b.reachable && !b.innermost().reached {
				b.closeEarly()
				b.writeEdge(t.block, t.follow)
				break
			}
			b.later(stepEnd, nil, nil)
			fallthrough
		case stepElse:
			b.innermost().reached = b.innermost().reached || b.reachable
			b.body, b.reachable = append(b.body, instr{op: wasm.OpElse}), true
			b.writeEdge(t.block, t.follow)
		}
	}
	// No scope has several results, so only the last return can go.
	if last := len(b.body) - 1; len(b.signature.Results) > 1 && b.body[last].op == wasm.OpReturn {
		b.body = b.body[:last]
	} else if len(b.signature.Results) > 1 && b.body[last].op == wasm.OpEnd {
		b.body = append(b.body, instr{op: wasm.OpUnreachable})
	}
	b.body = append(b.body, instr{op: wasm.OpEnd})
}

func (b *Backend) survey() {
	b.graph.FindDominators()
	for _, block := range b.f.Blocks {
		n, forward := b.node(block), 0
		n.placement = placement{size: 1, escapes: block.ID}
		for _, e := range block.Preds {
			if cfg.IsBackEdge(e.Block, block) {
				n.backEdges++
			} else if forward++; forward > 1 || b.exit(e.Block).Op == ssa.Switch {
				n.isJoin = true
			}
		}
		if b.isBareReturn(block) {
			n.isJoin = block.ID > 0 // its label is that of the function
		} else if n.isJoin {
			parent := b.node(b.graph.Idom(block))
			n.next, parent.joined = parent.joined, block
		}
	}
	for _, block := range slices.Backward(b.f.Blocks[1:]) {
		n, parent := b.node(block), b.node(b.graph.Idom(block))
		for _, e := range block.Succs {
			if !cfg.IsBackEdge(block, e.Block) {
				n.escapes = min(n.escapes, b.graph.Idom(e.Block).ID)
			}
		}
		parent.size, parent.escapes = parent.size+n.size, min(parent.escapes, n.escapes)
	}
}

func (b *Backend) isBareReturn(block *ssa.Block) bool {
	code := b.node(block).code
	return len(b.signature.Results) == 0 && len(code) == 1 && code[0].op == wasm.OpReturn
}

func (b *Backend) later(step step, block, follow *ssa.Block) {
	b.tasks = append(b.tasks, task{step, block, follow})
}

func (b *Backend) innermost() *scope { return &b.scopes[len(b.scopes)-1] }

// openScope starts a scope whose end falls to follow, and returns its index.
func (b *Backend) openScope(op wasm.Op, follow *ssa.Block) int32 {
	in := instr{op: op}
	if follow != nil {
		in.y = uint64(numberTypes[b.node(follow).param])
	} else if len(b.signature.Results) == 1 {
		in.y = uint64(b.signature.Results[0])
	}
	b.scopes = append(b.scopes, scope{opener: int32(len(b.body))})
	b.body = append(b.body, in)
	return int32(len(b.scopes) - 1)
}

func (b *Backend) closeScope() {
	s := container.Pop(&b.scopes)
	// Validation takes the end of a scope to give its result, reached or not.
	b.reachable = b.reachable || s.reached || b.body[s.opener].y != 0
	b.body = append(b.body, instr{op: wasm.OpEnd})
}

// closeEarly ends a scope before the code that gives its result.
func (b *Backend) closeEarly() {
	b.body[b.innermost().opener].y = 0
	b.closeScope()
	b.reachable = true
}

func (b *Backend) writeBlock(block, follow *ssa.Block) {
	n := b.node(block)
	for s := b.innermost(); s.header != nil && b.node(s.header).backEdges == 0 && n.param == ssa.Void; s = b.innermost() {
		container.Pop(&b.tasks) // the end of that loop
		b.closeEarly()
	}
	b.reachable = true
	if n.backEdges > 0 {
		n.loop = b.openScope(wasm.OpLoop, follow)
		b.innermost().header = block
		b.later(stepEnd, nil, nil)
	}
	// A block cannot see a value below it, so blocks open only once the
	// parameter has been taken.
	code, exit := n.code, b.exit(block).Op
	if n.param != ssa.Void && n.joined != nil && (exit != ssa.Branch || b.node(n.joined).next != nil) {
		code = b.consumeParam(n)
	}
	var ifJoin *ssa.Block
	for join := n.joined; join != nil; join = b.node(join).next {
		b.later(stepBlock, join, follow)
		b.later(stepEnd, nil, nil)
		if follow = join; exit == ssa.Branch && b.node(join).next == nil {
			ifJoin = join
		} else {
			b.node(join).label = b.openScope(wasm.OpBlock, join)
		}
	}
	start := len(b.body)
	b.writeCode(code)
	switch exit {
	case ssa.Jump:
		b.later(stepEdge, block.Succs[0].Block, follow)
	case ssa.Branch:
		b.writeBranch(block, start, follow, ifJoin)
	case ssa.Switch:
		b.writeSwitch(block)
	default:
		b.writeExit(follow)
	}
}

// writeCode appends a node's code, which may continue that of the one before.
func (b *Backend) writeCode(code []instr) {
	if len(code) > 0 {
		b.body = append(b.append(b.body, code[0]), code[1:]...)
	}
}

// consumeParam writes the code that takes a node's parameter, and returns the rest.
func (b *Backend) consumeParam(n *node) []instr {
	if i := slices.IndexFunc(n.code, func(in instr) bool { return in.below == emptyStack }); i > 0 {
		b.writeCode(n.code[:i])
		return n.code[i:]
	}
	if len(n.code) > 0 && n.code[0].op == wasm.OpLocalTee {
		b.body = append(b.body, set(n.code[0].x))
		n.code[0].op = wasm.OpLocalGet
		return n.code
	}
	local := b.newColour(numberTypes[n.param])
	b.body = append(b.body, set(local))
	return b.join([]instr{get(local)}, n.code...)
}

// writeExit drops the return that was just written, if control would fall out anyway.
func (b *Backend) writeExit(follow *ssa.Block) {
	last := len(b.body) - 1
	b.reachable = b.body[last].op == wasm.OpReturn && follow == nil && len(b.signature.Results) <= 1
	if b.reachable {
		b.body = b.body[:last]
	}
}

// fallsTo reports whether control gets to a block by doing nothing.
func (b *Backend) fallsTo(to, follow *ssa.Block) bool {
	return to == follow || follow == nil && b.isBareReturn(to)
}

// isLabel reports whether the next edge to a block is a branch to a label.
func (b *Backend) isLabel(to *ssa.Block) bool { return b.node(to).isJoin || b.node(to).loop != 0 }

// depthOf returns the label of a branch to a block.
func (b *Backend) depthOf(to *ssa.Block) uint32 {
	n := b.node(to)
	index := n.loop
	if index == 0 {
		index = n.label
		b.scopes[index].reached = true
	}
	return uint32(len(b.scopes)-1) - uint32(index)
}

func (b *Backend) writeJump(op wasm.Op, to *ssa.Block) {
	b.body = append(b.body, instr{op: op, x: b.depthOf(to)})
	b.countEdge(to)
}

func (b *Backend) countEdge(to *ssa.Block) {
	if n := b.node(to); n.loop != 0 {
		n.backEdges--
	}
}

func (b *Backend) writeEdge(to, follow *ssa.Block) {
	switch {
	case b.fallsTo(to, follow):
	case !b.isLabel(to):
		b.later(stepBlock, to, follow)
	case b.isBareReturn(to):
		b.body, b.reachable = append(b.body, instr{op: wasm.OpReturn}), false
	default:
		b.writeJump(wasm.OpBr, to)
		b.reachable = false
	}
}

func (b *Backend) writeSwitch(block *ssa.Block) {
	cases, first := b.f.Cases(block.Insts[0]), len(b.labels)
	for _, i := range cases {
		b.labels = append(b.labels, b.depthOf(block.Succs[i].Block))
	}
	for _, e := range block.Succs {
		b.countEdge(e.Block)
	}
	b.body, b.reachable = append(b.body, instr{op: wasm.OpBrTable, x: uint32(first), y: uint64(len(cases))}), false
}
