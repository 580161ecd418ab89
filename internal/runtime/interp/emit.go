package interp

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The blocks are laid out in order. The moves for an edge's phis go right before its jump, if the
// jump is unconditional. Otherwise they go in a detour after the last block, which makes the moves
// and then jumps on.
//
// Until link runs, the targets of jumps are labels: a block's ID, or for a detour a number after those.

type emission struct {
	fn       *function
	code     []instr
	operands []operand  // of all sites
	pcs      []uint32   // by step
	labels   []uint32   // by label, its pc
	detours  []ssa.Edge // the edge that each serves
	mover
}

// noBlock is the next block of a detour, which cannot fall through.
const noBlock = -1

func (c *compiler) emit() *function {
	fn := &function{
		module:  c.module,
		out:     c.used,
		size:    c.used + firstArg + vectorSlots, // There is always room for one result.
		vectors: slices.Clone(c.f.Vectors),
	}
	c.fn = fn
	c.code, c.pcs, c.detours = c.code[:0], c.pcs[:0], c.detours[:0]
	c.labels = container.Zeroed(c.labels, len(c.f.Blocks))
	c.resetMoves(fn.out)
	c.reserveOperands()

	for _, b := range c.f.Blocks {
		c.labels[b.ID] = c.pc()
		for i := c.starts[b.ID]; i < c.starts[b.ID+1]; i++ {
			c.pcs = append(c.pcs, c.pc())
			c.emitStep(b, &c.steps[i])
		}
	}
	c.pcs = append(c.pcs, c.pc())
	for _, e := range c.detours {
		c.labels = append(c.labels, c.pc())
		c.emitEdge(e, noBlock, c.f.Inst(e.Block.Terminator()).Pos)
	}
	c.link()
	c.recordRoots()

	fn.code = slices.Clone(c.code)
	c.fn, c.operands = nil, nil // These are no buffers: the function keeps them.
	return fn
}

func (c *compiler) pc() uint32 { return uint32(len(c.code)) }

func (c *compiler) emitStep(b *ssa.Block, s *step) {
	in := s.instr
	in.a, in.b = c.slots[s.x], c.slots[s.y]
	if s.z != ssa.None {
		in.c = c.slots[s.z]
	}
	if s.fromCallee != 0 {
		in.b = c.fn.out + s.fromCallee
		c.fn.size = max(c.fn.size, in.b+vectorSlots)
	}
	switch in.opcode {
	case opPerform, opCall, opCallIndirect:
		in.c = c.addSite(s)
		in.d = c.fn.out + firstArg // where a result can go if nothing wants it
	case opJump:
		if s.op == ssa.Invoke {
			call := &c.fn.sites[len(c.fn.sites)-1]
			call.catches = true
			call.handler = c.labelOf(b.Succs[1])
		}
		c.emitEdge(b.Succs[0], b.ID+1, in.pos)
		return
	case opSwitch:
		c.fillTable(&in, b, c.f.Cases(s.source))
	case opIfNe:
		c.emitBranch(b, in)
		return
	}
	if s.dest != ssa.None {
		in.d = c.slots[s.dest]
	}
	c.code = append(c.code, in)
}

// emitBranch ends a block with a conditional jump. It negates the comparison in in.op if that lets
// control fall through to the next block.
func (c *compiler) emitBranch(b *ssa.Block, in instr) {
	next := b.ID + 1
	taken, other := b.Succs[0], b.Succs[1]
	if taken.Block.ID == next {
		in.op = in.op.Negated()
		taken, other = other, taken
	}
	in.opcode = arithmetic[in.op][in.shape] + ifOffset
	in.d = c.labelOf(taken)
	c.code = append(c.code, in)
	c.emitEdge(other, next, in.pos)
}

// reserveOperands makes one allocation for the operands of all sites.
func (c *compiler) reserveOperands() {
	var n uint32
	for i := range c.steps {
		for _, v := range c.steps[i].args {
			n += slotCount(c.f.TypeOf(v))
		}
	}
	c.operands = make([]operand, 0, n)
}

// operandOf returns one slot of v. Only a vector has a half 1.
func (c *compiler) operandOf(v ssa.Value, half uint32) operand {
	if c.isConst(v) {
		return operand{imm: c.f.ConstBits(v)[half]}
	}
	return operand{slot: c.slots[v] + half}
}

// addSite makes the site for a step, and returns its index.
func (c *compiler) addSite(s *step) uint32 {
	inst := c.f.Inst(s.source)
	first := len(c.operands)
	for _, v := range s.args {
		for half := range slotCount(c.f.TypeOf(v)) {
			c.operands = append(c.operands, c.operandOf(v, half))
		}
	}
	site := site{args: c.operands[first:], aux: inst.Aux.Bits(), imm: inst.Imm, result: inst.Type}
	if inst.Op == ssa.CallIndirect || inst.Op == ssa.ReturnCallIndirect {
		site.callee = c.module.Canon[inst.Index()]
	}
	c.fn.size = max(c.fn.size, c.fn.out+firstArg+uint32(len(site.args)))
	c.fn.sites = append(c.fn.sites, site)
	return uint32(len(c.fn.sites) - 1)
}

// fillTable adds the table of the Switch that ends b, and points in at it.
func (c *compiler) fillTable(in *instr, b *ssa.Block, cases []uint32) {
	labels := make([]uint32, len(b.Succs))
	for i, e := range b.Succs {
		labels[i] = c.labelOf(e)
	}
	in.c = uint32(len(c.fn.tables))
	in.imm = uint64(len(cases) - 1)
	for _, i := range cases {
		c.fn.tables = append(c.fn.tables, labels[i])
	}
}

// collectMoves sets c.moves to the moves that the phis need on an edge.
func (c *compiler) collectMoves(e ssa.Edge) {
	c.moves = c.moves[:0]
	for _, phi := range c.f.Phis(e.Block) {
		if c.uses[phi] == 0 {
			continue
		}
		arg := c.f.Args(phi)[e.Index]
		for half := range slotCount(c.f.TypeOf(phi)) {
			c.addMove(c.slots[phi]+half, c.operandOf(arg, half))
		}
	}
}

// labelOf returns the label to jump to in order to take an edge. It adds a detour if need be.
func (c *compiler) labelOf(e ssa.Edge) uint32 {
	c.collectMoves(e)
	if len(c.moves) == 0 {
		return uint32(e.Block.ID)
	}
	c.detours = append(c.detours, e)
	return uint32(len(c.f.Blocks) + len(c.detours) - 1)
}

// emitEdge emits an edge's moves, and a jump unless the edge leads to the block next.
func (c *compiler) emitEdge(e ssa.Edge, next int32, pos ssa.Pos) {
	c.collectMoves(e)
	c.code = c.appendMoves(c.code, pos)
	if e.Block.ID != next {
		c.code = append(c.code, instr{opcode: opJump, d: uint32(e.Block.ID), pos: pos})
	}
}

// link turns labels into pcs, and skips jumps that lead to jumps.
func (c *compiler) link() {
	for i := range slices.Backward(c.labels) {
		if in := &c.code[c.labels[i]]; in.opcode == opJump {
			c.labels[i] = c.labels[in.d]
		}
	}
	for i := range c.code {
		if in := &c.code[i]; in.opcode.jumpsToD() {
			in.d = c.labels[in.d]
		}
	}
	for i, label := range c.fn.tables {
		c.fn.tables[i] = c.labels[label]
	}
	for i := range c.fn.sites {
		if site := &c.fn.sites[i]; site.catches {
			site.handler = c.labels[site.handler]
		}
	}
}

// recordRoots lists the slots that hold references, and turns their spans from points into pcs.
// A reference must survive a step if it is live at the point where that step runs.
func (c *compiler) recordRoots() {
	for v, live := range c.live {
		if c.f.Insts[v].Type != ssa.Ref {
			continue
		}
		var during spans
		for _, s := range live {
			pcs := span{c.pcs[s.start/2], c.pcs[s.end/2]}
			if pcs.start < pcs.end {
				during = append(during, pcs)
			}
		}
		if during != nil {
			c.fn.roots = append(c.fn.roots, root{c.slots[v], during})
		}
	}
}
