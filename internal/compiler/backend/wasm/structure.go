package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Structuring turns the reducible graph into nested scopes by walking its dominator tree, as in
// Ramsey, "Beyond Relooper".
//
//   - A block with one forward edge into it is written in the place of that edge.
//   - A join is written right after the end of a scope that encloses its immediate dominator, so
//     every edge to it is a branch out of that scope. If a block dominates several joins, the last
//     has the outermost scope. If the block ends in an if, that if serves as the innermost one.
//   - A block with back edges into it starts a loop, and those edges are branches to the loop.
//
// Throughout, follow is the block that control reaches by falling off the end of the code being
// written. It is nil if that leaves the function. An edge to follow needs no instruction.
//
// A stack of tasks stands in for recursion, so what is scheduled last is written first.

// A scope is an open block, loop or if.
type scope struct {
	opener  int32      // the index of its first instruction in structurer.body
	header  *ssa.Block // of a loop
	reached bool       // its end can be reached other than by falling off its last instruction
}

// A task is something left to write.
type task struct {
	step          step
	block, follow *ssa.Block
}

type step uint8

const (
	stepBlock     step = iota // write block and all that it dominates
	stepEdge                  // go to block
	stepElse                  // start the else arm, and go to block
	stepMaybeElse             // the same and end the if; but if no else is needed, end the if first
	stepEnd                   // end the innermost scope
)

type structurer struct {
	body      []instr  // the output
	labels    []uint32 // of all br_tables
	scopes    []scope  // from the function's own to the innermost
	tasks     []task
	reachable bool // control can get to the end of body
}

func (b *Backend) structure() {
	b.findPlacements()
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
		case stepElse:
			b.writeElse(t.block, t.follow)
		case stepMaybeElse:
			if firstArmReachesEnd := b.reachable || b.innermost().reached; firstArmReachesEnd {
				b.schedule(stepEnd, nil, nil)
				b.writeElse(t.block, t.follow)
			} else {
				b.closeEarly()
				b.writeEdge(t.block, t.follow)
			}
		case stepEnd:
			b.closeScope()
		}
	}
	b.endFunction()
}

// endFunction writes the last end. No scope has several results, so a function that has them
// returns explicitly, and can fall off its end only outside all scopes.
func (b *Backend) endFunction() {
	if len(b.signature.Results) > 1 {
		switch last := len(b.body) - 1; b.body[last].op {
		case wasm.OpReturn:
			b.body = b.body[:last]
		case wasm.OpEnd:
			b.body = append(b.body, instr{op: wasm.OpUnreachable})
		}
	}
	b.body = append(b.body, instr{op: wasm.OpEnd})
}

func (b *Backend) schedule(step step, block, follow *ssa.Block) {
	b.tasks = append(b.tasks, task{step, block, follow})
}

func (b *Backend) innermost() *scope { return &b.scopes[len(b.scopes)-1] }

// openScope starts a scope whose end falls to follow, and returns its index. The scope's result
// is what follow takes, or what the function returns.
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
	// Validation takes the end of a scope to push its result, whether it is reached or not.
	hasResult := b.body[s.opener].y != 0
	b.reachable = b.reachable || s.reached || hasResult
	b.body = append(b.body, instr{op: wasm.OpEnd})
}

// closeEarly ends a scope before the code that would have given its result, so it has none.
func (b *Backend) closeEarly() {
	b.body[b.innermost().opener].y = 0
	b.closeScope()
	b.reachable = true
}

func (b *Backend) writeElse(to, follow *ssa.Block) {
	if b.reachable {
		b.innermost().reached = true
	}
	b.body = append(b.body, instr{op: wasm.OpElse})
	b.reachable = true
	b.writeEdge(to, follow)
}

// writeBlock writes a block, and schedules the blocks that it dominates.
func (b *Backend) writeBlock(block, follow *ssa.Block) {
	n := b.node(block)
	if n.param == ssa.Void {
		b.closeFinishedLoops()
	}
	b.reachable = true
	if n.backEdges > 0 {
		n.loop = b.openScope(wasm.OpLoop, follow)
		b.innermost().header = block
		b.schedule(stepEnd, nil, nil)
	}

	terminator := b.terminator(block).Op
	endsInIf := terminator == ssa.Branch
	code := n.code
	if n.param != ssa.Void && n.joins != nil {
		// Code in a scope cannot see the stack below it, so the parameter must be taken first.
		if onlyAnIf := endsInIf && b.node(n.joins).nextJoin == nil; !onlyAnIf {
			code = b.consumeParam(n)
		}
	}
	var ifJoin *ssa.Block
	for join := n.joins; join != nil; join = b.node(join).nextJoin {
		b.schedule(stepBlock, join, follow)
		b.schedule(stepEnd, nil, nil)
		follow = join
		if endsInIf && b.node(join).nextJoin == nil {
			ifJoin = join
		} else {
			b.node(join).label = b.openScope(wasm.OpBlock, join)
		}
	}

	codeStart := len(b.body)
	b.writeCode(code)
	switch terminator {
	case ssa.Jump:
		b.schedule(stepEdge, block.Succs[0].Block, follow)
	case ssa.Branch:
		b.writeBranch(block, codeStart, follow, ifJoin)
	case ssa.Switch:
		b.writeSwitch(block)
	default:
		b.writeExit(follow)
	}
}

// closeFinishedLoops ends the innermost scopes while they are loops whose back edges have all
// been written. The code that comes after a loop is then not nested in it.
func (b *Backend) closeFinishedLoops() {
	for {
		header := b.innermost().header
		if header == nil || b.node(header).backEdges != 0 {
			return
		}
		container.Pop(&b.tasks) // the stepEnd of that loop
		b.closeEarly()
	}
}

// writeCode appends a node's code. Only its first instruction can combine with what came before.
func (b *Backend) writeCode(code []instr) {
	if len(code) > 0 {
		b.body = append(b.peephole(b.body, code[0]), code[1:]...)
	}
}

// consumeParam writes code that takes a node's parameter off the stack, and returns the rest
// of the node's code.
func (b *Backend) consumeParam(n *node) []instr {
	nextStatement := slices.IndexFunc(n.code, func(in instr) bool { return in.below == emptyStack })
	if nextStatement > 0 {
		b.writeCode(n.code[:nextStatement])
		return n.code[nextStatement:]
	}
	// The parameter is needed until the end of the node, so it passes through a local.
	if len(n.code) > 0 && n.code[0].op == wasm.OpLocalTee {
		b.body = append(b.body, set(n.code[0].x))
		n.code[0].op = wasm.OpLocalGet
		return n.code
	}
	local := b.newColour(numberTypes[n.param])
	b.body = append(b.body, set(local))
	return b.concat([]instr{get(local)}, n.code...)
}

// writeExit follows the code of a block that leaves the function. It removes a final return if
// control would fall out of the function anyway.
func (b *Backend) writeExit(follow *ssa.Block) {
	last := len(b.body) - 1
	canFallOut := follow == nil && len(b.signature.Results) <= 1
	b.reachable = canFallOut && b.body[last].op == wasm.OpReturn
	if b.reachable {
		b.body = b.body[:last]
	}
}

// fallsTo reports whether control gets to a block without any instruction.
func (b *Backend) fallsTo(to, follow *ssa.Block) bool {
	return to == follow || follow == nil && b.isBareReturn(to)
}

// hasLabel reports whether an edge to a block is now a branch, rather than the block's code itself.
func (b *Backend) hasLabel(to *ssa.Block) bool { return b.node(to).isJoin || b.node(to).loop != 0 }

// useLabel returns the relative depth for a branch to a block, and notes that it is used.
func (b *Backend) useLabel(to *ssa.Block) uint32 {
	n := b.node(to)
	index := n.loop
	if index == 0 {
		index = n.label
		b.scopes[index].reached = true
	}
	return uint32(len(b.scopes)-1) - uint32(index)
}

// writeJump writes a br or a br_if.
func (b *Backend) writeJump(op wasm.Op, to *ssa.Block) {
	depth := b.useLabel(to)
	b.body = append(b.body, instr{op: op, x: depth})
	b.countEdge(to)
}

// countEdge notes that an edge to a block has been written.
func (b *Backend) countEdge(to *ssa.Block) {
	if n := b.node(to); n.loop != 0 {
		n.backEdges--
	}
}

// writeEdge goes to a block unconditionally.
func (b *Backend) writeEdge(to, follow *ssa.Block) {
	switch {
	case b.fallsTo(to, follow):
	case !b.hasLabel(to):
		b.schedule(stepBlock, to, follow)
	case b.isBareReturn(to):
		b.body = append(b.body, instr{op: wasm.OpReturn})
		b.reachable = false
	default:
		b.writeJump(wasm.OpBr, to)
		b.reachable = false
	}
}

func (b *Backend) writeSwitch(block *ssa.Block) {
	cases := b.f.Cases(block.Insts[0])
	first := len(b.labels)
	for _, i := range cases {
		b.labels = append(b.labels, b.useLabel(block.Succs[i].Block))
	}
	for _, e := range block.Succs {
		b.countEdge(e.Block)
	}
	b.body = append(b.body, instr{op: wasm.OpBrTable, x: uint32(first), y: uint64(len(cases))})
	b.reachable = false
}
