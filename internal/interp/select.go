package interp

import (
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/numeric"
)

// A step is an instr whose slots are still values. None stands for slot 0.
type step struct {
	instr
	source     ir.Value
	dest       ir.Value
	x, y, z    ir.Value
	args       []ir.Value // for a site; constants are among them
	fromCallee uint32     // if not 0, the slot of the callee's frame that is moved
}

type selection struct {
	steps    []step
	starts   []uint32 // the first step of each block, and the end of the last
	uses     []uint32 // by value; 0 once it has been folded into its user
	home     []int32  // by value, its block
	block    int32
	work     []ir.Value
	prepared []step // constants that the step being chosen needs in slots
}

// selectSteps walks each block backward, so that an instruction can absorb the
// operands that only it uses.
func (c *compiler) selectSteps() {
	f := &c.f
	respell(f)
	c.countUses()
	c.home = container.Zeroed(c.home, len(f.Insts))
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			c.home[v] = b.ID
		}
	}
	c.steps, c.starts = c.steps[:0], c.starts[:0]
	for _, b := range f.Blocks {
		first := len(c.steps)
		c.block, c.starts = b.ID, append(c.starts, uint32(first))
		for i, v := range slices.Backward(b.Insts) {
			inst := *f.Inst(v)
			if inst.Op == ir.Phi || inst.Op == ir.Param || c.uses[v] == 0 && !inst.Op.Has(ir.Kept) {
				continue
			}
			s := step{instr: instr{op: inst.Op, shape: inst.Shape, pos: inst.Pos}, source: v}
			if inst.Type != ir.Void {
				s.dest = v
			}
			if c.choose(&s, &inst, b.Insts, i) {
				c.steps, c.prepared = append(append(c.steps, s), c.prepared...), c.prepared[:0]
			}
		}
		slices.Reverse(c.steps[first:])
	}
	c.starts = append(c.starts, uint32(len(c.steps)))
}

// choose fills in s for insts[i], and reports whether it needs a step.
func (c *compiler) choose(s *step, inst *ir.Inst, insts []ir.Value, i int) bool {
	args := c.f.Args(s.source)
	switch op := inst.Op; {
	case numeric.Has(op, inst.Shape):
		c.chooseArithmetic(s, inst)
	case op == ir.Branch:
		c.chooseBranch(s, args[0])
	case op == ir.Jump, op == ir.Invoke:
		s.opcode = opJump
	case op == ir.Switch:
		s.opcode, s.x = opSwitch, c.inSlot(args[0])
	case op == ir.Return && len(args) == 0:
		s.opcode = opReturn
	case op == ir.Return && len(args) == 1 && c.f.TypeOf(args[0]) != ir.V128:
		s.opcode = opReturn
		c.setY(s, args[0])
	case op.Has(ir.IsCall):
		c.chooseCall(s, inst, insts[i+1:])
	case op == ir.Result:
		return !c.loneScalar(insts[i-int(inst.Imm):]) // chooseCall fills it in
	case op == ir.Caught:
		s.opcode, s.fromCallee = opMove, firstArg
	case op == ir.Select && inst.Type != ir.V128:
		c.chooseSelect(s, args[0], args[1], args[2])
	case op == ir.GlobalGet && inst.Type != ir.V128:
		s.opcode, s.c = opGlobalGet, inst.Index()
	case op == ir.GlobalSet && c.f.TypeOf(args[0]) != ir.V128:
		s.opcode, s.c = opGlobalSet, inst.Index()
		c.setY(s, args[0])
	case op == ir.FuelClaim, op == ir.FuelGet:
		s.opcode = opFuelGet
	case op == ir.FuelSet:
		s.opcode = opFuelSet
		c.setY(s, args[0])
	case (op == ir.Load || op == ir.LoadS || op == ir.Store) && c.chooseAccess(s, inst):
	default:
		s.opcode, s.args = opPerform, args
	}
	return true
}

func (c *compiler) isConst(v ir.Value) bool { return c.f.Inst(v).Op == ir.Const }

// inSlot returns v or, for a constant, a value that is set to it just in time.
func (c *compiler) inSlot(v ir.Value) ir.Value {
	inst := *c.f.Inst(v)
	if inst.Op != ir.Const {
		return v
	}
	load := instr{opcode: opMove, imm: inst.Imm}
	if inst.Type == ir.V128 {
		load = instr{opcode: opVectorConst, c: uint32(inst.Imm)}
	} else if inst.Imm == 0 {
		return ir.None
	}
	v = c.f.Add(ir.Inst{Type: inst.Type})
	c.prepared = append(c.prepared, step{instr: load, dest: v})
	return v
}

func (c *compiler) setY(s *step, v ir.Value) {
	if bits, ok := c.f.Scalar(v); ok {
		s.imm = bits
	} else {
		s.y = c.inSlot(v)
	}
}

func (c *compiler) setOperands(s *step, x, y ir.Value) {
	if c.isConst(x) && y != ir.None && s.shape.IsInt() {
		if s.op.IsComparison() {
			s.op, x, y = s.op.Swapped(), y, x
		} else if s.op.Has(ir.Commutative) {
			x, y = y, x
		}
	}
	s.x = c.inSlot(x)
	c.setY(s, y)
}

// absorb claims v for its only user, if that is in its block.
func (c *compiler) absorb(v ir.Value) bool {
	if c.uses[v] != 1 || c.home[v] != c.block {
		return false
	}
	c.uses[v] = 0
	return true
}

func (c *compiler) chooseArithmetic(s *step, inst *ir.Inst) {
	if inst.Shape.IsVector() {
		s.opcode, s.imm = opVector, inst.Imm
		s.x, s.y, s.z = c.inSlot(inst.Args[0]), c.inSlot(inst.Args[1]), c.inSlot(inst.Args[2])
		if inst.Type != ir.V128 {
			s.opcode = opToScalar
		}
	} else {
		s.opcode = opScalar
		c.setOperands(s, inst.Args[0], inst.Args[1])
	}
	if arithmetic[s.op][s.shape] != opPerform {
		s.opcode = arithmetic[s.op][s.shape]
	}
}

// chooseBranch leaves in s a comparison of integers that holds if cond does.
func (c *compiler) chooseBranch(s *step, cond ir.Value) {
	s.opcode, s.op, s.shape = opIfNe, ir.Ne, ir.I32
	x, y := cond, ir.None
	for s.op == ir.Ne || s.op == ir.Eq {
		test := c.f.Inst(x)
		if bits, ok := c.f.Scalar(y); y != ir.None && (!ok || bits != 0) || !test.Op.IsComparison() || !test.Shape.IsInt() || !c.absorb(x) {
			break
		}
		if s.op == ir.Eq {
			s.op = test.Op.Negated()
		} else {
			s.op = test.Op
		}
		s.shape, x, y = test.Shape, test.Args[0], test.Args[1]
	}
	c.setOperands(s, x, y)
}

func (c *compiler) chooseSelect(s *step, cond, yes, no ir.Value) {
	s.opcode = opSelect
	if c.isConst(yes) {
		s.opcode, yes, no = opSelectNot, no, yes
	}
	s.x, s.z = c.inSlot(cond), c.inSlot(yes)
	c.setY(s, no)
}

// chooseAccess reports whether the access has an opcode of its own.
func (c *compiler) chooseAccess(s *step, inst *ir.Inst) bool {
	if inst.Space() != ir.FirstMemory || c.module.source.MemoryTypes[0].Is64 || inst.Imm > math.MaxUint32 {
		return false
	}
	switch row := accesses[inst.Shape.Size()]; {
	case inst.Op == ir.Store:
		s.opcode = row.store
	case inst.Op == ir.LoadS && inst.Type == ir.I32:
		s.opcode = row.signed32
	case inst.Op == ir.LoadS:
		s.opcode = row.signed64
	case inst.Type != ir.V128 || inst.Shape == ir.V128:
		s.opcode = row.load
	}
	if s.opcode == opPerform {
		return false
	}
	x, y := c.splitAddress(inst.Args[0], inst.Op == ir.Store)
	s.x, s.c = c.inSlot(x), uint32(inst.Imm)
	if inst.Op == ir.Store {
		s.d = uint32(c.f.Inst(y).Imm)
		y = inst.Args[1]
	}
	c.setY(s, y)
	return true
}

// splitAddress returns two values whose sum has address as its lower 32 bits.
func (c *compiler) splitAddress(address ir.Value, onlyConst bool) (x, y ir.Value) {
	if inst := c.f.Inst(address); inst.Op == ir.WrapI64 && c.absorb(address) {
		address = inst.Args[0]
	}
	switch inst := c.f.Inst(address); {
	case inst.Op == ir.Const:
		return ir.None, address
	case inst.Op == ir.Add && inst.Type.IsInt() && (!onlyConst || c.isConst(inst.Args[1])) && c.absorb(address):
		return inst.Args[0], inst.Args[1]
	}
	return address, ir.None
}

// loneScalar reports whether the results that lead insts take a single slot.
func (c *compiler) loneScalar(insts []ir.Value) bool {
	isResult := func(i int) bool { return i < len(insts) && c.f.Inst(insts[i]).Op == ir.Result }
	return isResult(0) && !isResult(1) && c.f.TypeOf(insts[0]) != ir.V128
}

func (c *compiler) chooseCall(s *step, inst *ir.Inst, after []ir.Value) {
	s.args = c.f.Args(s.source)
	if last := len(s.args) - 1; inst.Op != ir.Call && inst.Op != ir.ReturnCall {
		s.args, s.x = s.args[:last], c.inSlot(s.args[last])
	}
	switch inst.Op {
	case ir.Call:
		s.opcode, s.imm = opCall, uint64(inst.Index())
	case ir.CallIndirect:
		s.opcode = opCallIndirect
	}
	if c.loneScalar(after) {
		s.dest = after[0]
		return
	}
	// The steps for the results that are used have just been made, last first.
	next, slot := len(c.steps)-1, uint32(firstArg)
	for _, v := range after {
		if c.f.Inst(v).Op != ir.Result {
			break
		}
		if c.uses[v] != 0 {
			c.steps[next].opcode, c.steps[next].fromCallee = opMove, slot
			if c.f.TypeOf(v) == ir.V128 {
				c.steps[next].opcode = opMoveVector
			}
			next--
		}
		slot += slotCount(c.f.TypeOf(v))
	}
}
