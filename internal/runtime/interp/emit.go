package interp

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Until the end, targets are labels: first the blocks, then the detours that
// hold the moves of edges.

type emission struct {
	fn       *function
	code     []instr
	operands []operand // of all sites
	pcs      []uint32  // by step
	labels   []uint32
	detours  []ssa.Edge
	mover
}

func (c *compiler) emit() *function {
	fn := &function{module: c.module, out: c.used, size: c.used + firstArg + 2, vectors: slices.Clone(c.f.Vectors)}
	c.fn, c.code, c.pcs, c.detours = fn, c.code[:0], c.pcs[:0], c.detours[:0]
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
		c.follow(e, -1, c.f.Inst(e.Block.Terminator()).Pos)
	}
	c.link()
	c.recordRoots()
	fn.code, c.fn, c.operands = slices.Clone(c.code), nil, nil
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
		c.fn.size = max(c.fn.size, in.b+2)
	}
	switch in.opcode {
	case opPerform, opCall, opCallIndirect:
		in.c, in.d = c.addSite(s), c.fn.out+firstArg
	case opJump:
		if s.op == ssa.Invoke {
			call := &c.fn.sites[len(c.fn.sites)-1]
			call.catches, call.handler = true, c.labelOf(b.Succs[1])
		}
		c.follow(b.Succs[0], b.ID+1, in.pos)
		return
	case opSwitch:
		c.fillTable(&in, b, c.f.Cases(s.source))
	case opIfNe:
		taken, other := b.Succs[0], b.Succs[1]
		if taken.Block.ID == b.ID+1 {
			in.op, taken, other = in.op.Negated(), other, taken
		}
		in.opcode, in.d = arithmetic[in.op][in.shape]+ifOffset, c.labelOf(taken)
		c.code = append(c.code, in)
		c.follow(other, b.ID+1, in.pos)
		return
	}
	if s.dest != ssa.None {
		in.d = c.slots[s.dest]
	}
	c.code = append(c.code, in)
}

// reserveOperands makes room for all sites at once.
func (c *compiler) reserveOperands() {
	var n uint32
	for i := range c.steps {
		for _, v := range c.steps[i].args {
			n += slotCount(c.f.TypeOf(v))
		}
	}
	c.operands = make([]operand, 0, n)
}

// operandOf returns one slot's worth of v.
func (c *compiler) operandOf(v ssa.Value, half uint32) operand {
	if c.isConst(v) {
		return operand{imm: c.f.ConstBits(v)[half]}
	}
	return operand{slot: c.slots[v] + half}
}

func (c *compiler) addSite(s *step) uint32 {
	inst, first := c.f.Inst(s.source), len(c.operands)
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

func (c *compiler) fillTable(in *instr, b *ssa.Block, cases []uint32) {
	labels := make([]uint32, len(b.Succs))
	for i, e := range b.Succs {
		labels[i] = c.labelOf(e)
	}
	in.c, in.imm = uint32(len(c.fn.tables)), uint64(len(cases)-1)
	for _, i := range cases {
		c.fn.tables = append(c.fn.tables, labels[i])
	}
}

// collectMoves notes what the phis need on an edge.
func (c *compiler) collectMoves(e ssa.Edge) {
	c.moves = c.moves[:0]
	for _, phi := range c.f.Phis(e.Block) {
		if c.uses[phi] == 0 {
			continue
		}
		for half := range slotCount(c.f.TypeOf(phi)) {
			c.addMove(c.slots[phi]+half, c.operandOf(c.f.Args(phi)[e.Index], half))
		}
	}
}

// labelOf returns the label to jump to in order to take an edge.
func (c *compiler) labelOf(e ssa.Edge) uint32 {
	if c.collectMoves(e); len(c.moves) == 0 {
		return uint32(e.Block.ID)
	}
	c.detours = append(c.detours, e)
	return uint32(len(c.f.Blocks) + len(c.detours) - 1)
}

// follow takes an edge from here, given the block that is laid out next.
func (c *compiler) follow(e ssa.Edge, next int32, pos ssa.Pos) {
	c.collectMoves(e)
	if c.code = c.appendMoves(c.code, pos); e.Block.ID != next {
		c.code = append(c.code, instr{opcode: opJump, d: uint32(e.Block.ID), pos: pos})
	}
}

// link turns labels into addresses, and skips jumps that lead to jumps.
func (c *compiler) link() {
	for i := range slices.Backward(c.labels) {
		if in := &c.code[c.labels[i]]; in.opcode == opJump {
			c.labels[i] = c.labels[in.d]
		}
	}
	for i := range c.code {
		if in := &c.code[i]; opIfEq <= in.opcode && in.opcode <= opJump {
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

func (c *compiler) recordRoots() {
	for v, live := range c.live {
		if c.f.Insts[v].Type != ssa.Ref {
			continue
		}
		var during spans
		for _, s := range live {
			if s = (span{c.pcs[s.start/2], c.pcs[s.end/2]}); s.start < s.end {
				during = append(during, s)
			}
		}
		if during != nil {
			c.fn.roots = append(c.fn.roots, root{c.slots[v], during})
		}
	}
}
