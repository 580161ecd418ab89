package interp

import (
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

// A step is an instr whose slots are still values. None stands for slot 0.
type step struct {
	instr
	source     ssa.Value
	dest       ssa.Value
	x, y, z    ssa.Value
	args       []ssa.Value // for a site; constants are among them
	fromCallee uint32      // if not 0, the slot of the callee's frame that is moved
}

type selection struct {
	steps    []step
	starts   []uint32 // the first step of each block, and the end of the last
	uses     []uint32 // by value; 0 once it has been folded into its user
	home     []int32  // by value, its block
	block    int32
	work     []ssa.Value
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
			if inst.Op == ssa.Phi || inst.Op == ssa.Param || c.uses[v] == 0 && !inst.Op.Has(ssa.Kept) {
				continue
			}
			s := step{instr: instr{op: inst.Op, shape: inst.Shape, pos: inst.Pos}, source: v}
			if inst.Type != ssa.Void {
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
func (c *compiler) choose(s *step, inst *ssa.Inst, insts []ssa.Value, i int) bool {
	args := c.f.Args(s.source)
	switch op := inst.Op; {
	case numeric.Has(op, inst.Shape):
		c.chooseArithmetic(s, inst)
	case op == ssa.Branch:
		c.chooseBranch(s, args[0])
	case op == ssa.Jump, op == ssa.Invoke:
		s.opcode = opJump
	case op == ssa.Switch:
		s.opcode, s.x = opSwitch, c.inSlot(args[0])
	case op == ssa.Return && len(args) == 0:
		s.opcode = opReturn
	case op == ssa.Return && len(args) == 1 && c.f.TypeOf(args[0]) != ssa.V128:
		s.opcode = opReturn
		c.setY(s, args[0])
	case op.Has(ssa.IsCall):
		c.chooseCall(s, inst, insts[i+1:])
	case op == ssa.Result:
		return !c.loneScalar(insts[i-int(inst.Imm):]) // chooseCall fills it in
	case op == ssa.Caught:
		s.opcode, s.fromCallee = opMove, firstArg
	case op == ssa.Select && inst.Type != ssa.V128:
		c.chooseSelect(s, args[0], args[1], args[2])
	case op == ssa.GlobalGet && inst.Type != ssa.V128:
		s.opcode, s.c = opGlobalGet, inst.Index()
	case op == ssa.GlobalSet && c.f.TypeOf(args[0]) != ssa.V128:
		s.opcode, s.c = opGlobalSet, inst.Index()
		c.setY(s, args[0])
	case op == ssa.FuelClaim, op == ssa.FuelGet:
		s.opcode = opFuelGet
	case op == ssa.FuelSet:
		s.opcode = opFuelSet
		c.setY(s, args[0])
	case (op == ssa.Load || op == ssa.LoadS || op == ssa.Store) && c.chooseAccess(s, inst):
	default:
		s.opcode, s.args = opPerform, args
	}
	return true
}

func (c *compiler) isConst(v ssa.Value) bool { return c.f.Inst(v).Op == ssa.Const }

// inSlot returns v or, for a constant, a value that is set to it just in time.
func (c *compiler) inSlot(v ssa.Value) ssa.Value {
	inst := *c.f.Inst(v)
	if inst.Op != ssa.Const {
		return v
	}
	load := instr{opcode: opMove, imm: inst.Imm}
	if inst.Type == ssa.V128 {
		load = instr{opcode: opVectorConst, c: uint32(inst.Imm)}
	} else if inst.Imm == 0 {
		return ssa.None
	}
	v = c.f.Add(ssa.Inst{Type: inst.Type})
	c.prepared = append(c.prepared, step{instr: load, dest: v})
	return v
}

func (c *compiler) setY(s *step, v ssa.Value) {
	if bits, ok := c.f.Scalar(v); ok {
		s.imm = bits
	} else {
		s.y = c.inSlot(v)
	}
}

func (c *compiler) setOperands(s *step, x, y ssa.Value) {
	if c.isConst(x) && y != ssa.None && s.shape.IsInt() {
		if s.op.IsComparison() {
			s.op, x, y = s.op.Swapped(), y, x
		} else if s.op.Has(ssa.Commutative) {
			x, y = y, x
		}
	}
	s.x = c.inSlot(x)
	c.setY(s, y)
}

// absorb claims v for its only user, if that is in its block.
func (c *compiler) absorb(v ssa.Value) bool {
	if c.uses[v] != 1 || c.home[v] != c.block {
		return false
	}
	c.uses[v] = 0
	return true
}

func (c *compiler) chooseArithmetic(s *step, inst *ssa.Inst) {
	if inst.Shape.IsVector() {
		s.opcode, s.imm = opVector, inst.Imm
		s.x, s.y, s.z = c.inSlot(inst.Args[0]), c.inSlot(inst.Args[1]), c.inSlot(inst.Args[2])
		if inst.Type != ssa.V128 {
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
func (c *compiler) chooseBranch(s *step, cond ssa.Value) {
	s.opcode, s.op, s.shape = opIfNe, ssa.Ne, ssa.I32
	x, y := cond, ssa.None
	for s.op == ssa.Ne || s.op == ssa.Eq {
		test := c.f.Inst(x)
		if bits, ok := c.f.Scalar(y); y != ssa.None && (!ok || bits != 0) || !test.Op.IsComparison() || !test.Shape.IsInt() || !c.absorb(x) {
			break
		}
		if s.op == ssa.Eq {
			s.op = test.Op.Negated()
		} else {
			s.op = test.Op
		}
		s.shape, x, y = test.Shape, test.Args[0], test.Args[1]
	}
	c.setOperands(s, x, y)
}

func (c *compiler) chooseSelect(s *step, cond, yes, no ssa.Value) {
	s.opcode = opSelect
	if c.isConst(yes) {
		s.opcode, yes, no = opSelectNot, no, yes
	}
	s.x, s.z = c.inSlot(cond), c.inSlot(yes)
	c.setY(s, no)
}

// chooseAccess reports whether the access has an opcode of its own.
func (c *compiler) chooseAccess(s *step, inst *ssa.Inst) bool {
	if inst.Space() != ssa.FirstMemory || c.module.MemoryTypes[0].Is64 || inst.Imm > math.MaxUint32 {
		return false
	}
	switch row := accesses[inst.Shape.Size()]; {
	case inst.Op == ssa.Store:
		s.opcode = row.store
	case inst.Op == ssa.LoadS && inst.Type == ssa.I32:
		s.opcode = row.signed32
	case inst.Op == ssa.LoadS:
		s.opcode = row.signed64
	case inst.Type != ssa.V128 || inst.Shape == ssa.V128:
		s.opcode = row.load
	}
	if s.opcode == opPerform {
		return false
	}
	x, y := c.splitAddress(inst.Args[0], inst.Op == ssa.Store)
	s.x, s.c = c.inSlot(x), uint32(inst.Imm)
	if inst.Op == ssa.Store {
		s.d = uint32(c.f.Inst(y).Imm)
		y = inst.Args[1]
	}
	c.setY(s, y)
	return true
}

// splitAddress returns two values whose sum has address as its lower 32 bits.
func (c *compiler) splitAddress(address ssa.Value, onlyConst bool) (x, y ssa.Value) {
	if inst := c.f.Inst(address); inst.Op == ssa.WrapI64 && c.absorb(address) {
		address = inst.Args[0]
	}
	switch inst := c.f.Inst(address); {
	case inst.Op == ssa.Const:
		return ssa.None, address
	case inst.Op == ssa.Add && inst.Type.IsInt() && (!onlyConst || c.isConst(inst.Args[1])) && c.absorb(address):
		return inst.Args[0], inst.Args[1]
	}
	return address, ssa.None
}

// loneScalar reports whether the results that lead insts take a single slot.
func (c *compiler) loneScalar(insts []ssa.Value) bool {
	isResult := func(i int) bool { return i < len(insts) && c.f.Inst(insts[i]).Op == ssa.Result }
	return isResult(0) && !isResult(1) && c.f.TypeOf(insts[0]) != ssa.V128
}

func (c *compiler) chooseCall(s *step, inst *ssa.Inst, after []ssa.Value) {
	s.args = c.f.Args(s.source)
	if last := len(s.args) - 1; inst.Op != ssa.Call && inst.Op != ssa.ReturnCall {
		s.args, s.x = s.args[:last], c.inSlot(s.args[last])
	}
	switch inst.Op {
	case ssa.Call:
		s.opcode, s.imm = opCall, uint64(inst.Index())
	case ssa.CallIndirect:
		s.opcode = opCallIndirect
	}
	if c.loneScalar(after) {
		s.dest = after[0]
		return
	}
	// The steps for the results that are used have just been made, last first.
	next, slot := len(c.steps)-1, uint32(firstArg)
	for _, v := range after {
		if c.f.Inst(v).Op != ssa.Result {
			break
		}
		if c.uses[v] != 0 {
			c.steps[next].opcode, c.steps[next].fromCallee = opMove, slot
			if c.f.TypeOf(v) == ssa.V128 {
				c.steps[next].opcode = opMoveVector
			}
			next--
		}
		slot += slotCount(c.f.TypeOf(v))
	}
}
