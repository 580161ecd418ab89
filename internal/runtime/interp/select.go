package interp

import (
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

// A step is an instr whose operands are still values, not slots. ssa.None stands for slot 0.
type step struct {
	instr
	source     ssa.Value   // the IR instruction that it was made from
	dest       ssa.Value   // for d
	x, y, z    ssa.Value   // for a, b and c
	args       []ssa.Value // for a site; these may be constants
	fromCallee uint32      // if not 0, b is this slot of the callee's frame
}

type selection struct {
	steps     []step
	starts    []uint32 // by block, its first step; then the number of steps
	uses      []uint32 // by value; 0 if it is dead or has been absorbed by its user
	blockOf   []int32  // by value
	block     int32    // the current one
	work      []ssa.Value
	constants []step // the steps that put in slots the constants which the current step needs
}

func (c *compiler) selectSteps() {
	f := &c.f
	c.blockOf = container.Zeroed(c.blockOf, len(f.Insts))
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			c.blockOf[v] = b.ID
		}
	}
	c.steps, c.starts = c.steps[:0], c.starts[:0]
	for _, b := range f.Blocks {
		c.starts = append(c.starts, uint32(len(c.steps)))
		c.selectBlock(b)
	}
	c.starts = append(c.starts, uint32(len(c.steps)))
}

// selectBlock walks a block backward, so that an instruction can absorb an operand that only it
// uses, such as the comparison of a branch, before that gets a step of its own.
func (c *compiler) selectBlock(b *ssa.Block) {
	first := len(c.steps)
	c.block = b.ID
	for i, v := range slices.Backward(b.Insts) {
		inst := *c.f.Inst(v)
		isDead := c.uses[v] == 0 && !inst.Op.Has(ssa.Kept)
		if isDead || inst.Op == ssa.Phi || inst.Op == ssa.Param {
			continue
		}
		s := step{instr: instr{op: inst.Op, shape: inst.Shape, pos: inst.Pos}, source: v}
		if inst.Type != ssa.Void {
			s.dest = v
		}
		if needed := c.choose(&s, &inst, b.Insts, i); needed {
			c.steps = append(c.steps, s)
			c.steps = append(c.steps, c.constants...)
			c.constants = c.constants[:0]
		}
	}
	slices.Reverse(c.steps[first:])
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
		s.opcode = opSwitch
		s.x = c.inSlot(args[0])
	case op == ssa.Return && len(args) == 0:
		s.opcode = opReturn
	case op == ssa.Return && len(args) == 1 && c.f.TypeOf(args[0]) != ssa.V128:
		s.opcode = opReturn
		c.setY(s, args[0])
	case op.Has(ssa.IsCall):
		c.chooseCall(s, inst, insts[i+1:])
	case op == ssa.Result:
		// A lone scalar is the call's own destination. For the others, chooseCall completes the step.
		allResults := insts[i-int(inst.Imm):]
		return !c.loneScalar(allResults)
	case op == ssa.Caught:
		s.opcode = opMove
		s.fromCallee = firstArg
	case op == ssa.Select && inst.Type != ssa.V128:
		c.chooseSelect(s, args[0], args[1], args[2])
	case op == ssa.GlobalGet && inst.Type != ssa.V128:
		s.opcode = opGlobalGet
		s.c = inst.Index()
	case op == ssa.GlobalSet && c.f.TypeOf(args[0]) != ssa.V128:
		s.opcode = opGlobalSet
		s.c = inst.Index()
		c.setY(s, args[0])
	case op == ssa.FuelClaim, op == ssa.FuelGet:
		s.opcode = opFuelGet
	case op == ssa.FuelSet:
		s.opcode = opFuelSet
		c.setY(s, args[0])
	case c.accessOpcode(inst) != opPerform:
		c.chooseAccess(s, inst)
	default:
		s.opcode = opPerform
		s.args = args
	}
	return true
}

func (c *compiler) isConst(v ssa.Value) bool { return c.f.Inst(v).Op == ssa.Const }

// inSlot returns a value that holds v in a slot. For a constant other than zero, that is a new
// value which is set right before the current step.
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
	c.constants = append(c.constants, step{instr: load, dest: v})
	return v
}

// setY makes v the operand y, where a scalar constant needs no slot.
func (c *compiler) setY(s *step, v ssa.Value) {
	if bits, ok := c.f.Scalar(v); ok {
		s.imm = bits
	} else {
		s.y = c.inSlot(v)
	}
}

// setOperands sets both operands. It exchanges them if that makes a constant the second.
func (c *compiler) setOperands(s *step, x, y ssa.Value) {
	if c.isConst(x) && y != ssa.None && s.shape.IsInt() {
		if s.op.IsComparison() {
			s.op = s.op.Swapped()
			x, y = y, x
		} else if s.op.Has(ssa.Commutative) {
			x, y = y, x
		}
	}
	s.x = c.inSlot(x)
	c.setY(s, y)
}

// canAbsorb reports whether v has a single user and is in the current block, so that this user
// can do its work.
func (c *compiler) canAbsorb(v ssa.Value) bool { return c.uses[v] == 1 && c.blockOf[v] == c.block }

// absorb notes that v needs no step of its own.
func (c *compiler) absorb(v ssa.Value) { c.uses[v] = 0 }

func (c *compiler) chooseArithmetic(s *step, inst *ssa.Inst) {
	if inst.Shape.IsVector() {
		s.opcode = opVector
		s.imm = inst.Imm
		s.x = c.inSlot(inst.Args[0])
		s.y = c.inSlot(inst.Args[1])
		s.z = c.inSlot(inst.Args[2])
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

// chooseBranch leaves in s a comparison of integers that holds if cond is not zero. It starts with
// cond != 0, and absorbs x for as long as that is itself a comparison which is tested against zero.
// The opcode only marks s as a branch. emitBranch picks the real one.
func (c *compiler) chooseBranch(s *step, cond ssa.Value) {
	s.opcode = opIfNe
	s.op = ssa.Ne
	s.shape = ssa.I32
	x, y := cond, ssa.None
	for (s.op == ssa.Ne || s.op == ssa.Eq) && c.isZero(y) {
		test := c.f.Inst(x)
		comparesIntegers := test.Op.IsComparison() && test.Shape.IsInt()
		if !comparesIntegers || !c.canAbsorb(x) {
			break
		}
		c.absorb(x)
		if s.op == ssa.Eq {
			s.op = test.Op.Negated()
		} else {
			s.op = test.Op
		}
		s.shape = test.Shape
		x, y = test.Args[0], test.Args[1]
	}
	c.setOperands(s, x, y)
}

func (c *compiler) isZero(v ssa.Value) bool {
	bits, isConstant := c.f.Scalar(v)
	return v == ssa.None || isConstant && bits == 0
}

func (c *compiler) chooseSelect(s *step, cond, yes, no ssa.Value) {
	s.opcode = opSelect
	if c.isConst(yes) {
		s.opcode = opSelectNot
		yes, no = no, yes
	}
	s.x = c.inSlot(cond)
	s.z = c.inSlot(yes)
	c.setY(s, no)
}

// accessOpcode returns the opcode for a load or store that has one of its own, and else opPerform.
func (c *compiler) accessOpcode(inst *ssa.Inst) opcode {
	if inst.Op != ssa.Load && inst.Op != ssa.LoadS && inst.Op != ssa.Store {
		return opPerform
	}
	inFirstMemory32 := inst.Space() == ssa.FirstMemory && !c.module.MemoryTypes[0].Is64
	if !inFirstMemory32 || inst.Imm > math.MaxUint32 {
		return opPerform
	}
	row := accesses[inst.Shape.Size()]
	switch {
	case inst.Op == ssa.Store:
		return row.store
	case inst.Op == ssa.LoadS && inst.Type == ssa.I32:
		return row.signed32
	case inst.Op == ssa.LoadS:
		return row.signed64
	case inst.Type == ssa.V128 && inst.Shape != ssa.V128: // It must also clear the second slot.
		return opPerform
	}
	return row.load
}

func (c *compiler) chooseAccess(s *step, inst *ssa.Inst) {
	s.opcode = c.accessOpcode(inst)
	s.c = uint32(inst.Imm)
	isStore := inst.Op == ssa.Store
	base, addend := c.splitAddress(inst.Args[0], isStore)
	s.x = c.inSlot(base)
	if isStore {
		s.d = uint32(c.f.Inst(addend).Imm)
		c.setY(s, inst.Args[1])
	} else {
		c.setY(s, addend)
	}
}

// splitAddress returns two values whose sum has address as its lower 32 bits. Either may be
// ssa.None. With constantAddend, the second is a constant if it is anything.
func (c *compiler) splitAddress(address ssa.Value, constantAddend bool) (base, addend ssa.Value) {
	if inst := c.f.Inst(address); inst.Op == ssa.WrapI64 && c.canAbsorb(address) {
		c.absorb(address)
		address = inst.Args[0]
	}
	inst := c.f.Inst(address)
	if inst.Op == ssa.Const {
		return ssa.None, address
	}
	isSum := inst.Op == ssa.Add && inst.Type.IsInt()
	if !isSum || !c.canAbsorb(address) {
		return address, ssa.None
	}
	if constantAddend && !c.isConst(inst.Args[1]) {
		return address, ssa.None
	}
	c.absorb(address)
	return inst.Args[0], inst.Args[1]
}

// loneScalar reports whether insts starts with exactly one Result, and that takes one slot.
func (c *compiler) loneScalar(insts []ssa.Value) bool {
	isResult := func(i int) bool { return i < len(insts) && c.f.Inst(insts[i]).Op == ssa.Result }
	return isResult(0) && !isResult(1) && c.f.TypeOf(insts[0]) != ssa.V128
}

// chooseCall fills in s for a call, given the instructions after it.
func (c *compiler) chooseCall(s *step, inst *ssa.Inst, after []ssa.Value) {
	s.args = c.f.Args(s.source)
	if isDirect := inst.Op == ssa.Call || inst.Op == ssa.ReturnCall; !isDirect {
		callee := container.Pop(&s.args)
		s.x = c.inSlot(callee)
	}
	// The other kinds of call stay an opPerform.
	switch inst.Op {
	case ssa.Call:
		s.opcode = opCall
		s.imm = uint64(inst.Index())
	case ssa.CallIndirect:
		s.opcode = opCallIndirect
	}
	if c.loneScalar(after) {
		s.dest = after[0]
	} else {
		c.completeResults(after)
	}
}

// completeResults makes moves out of the callee's frame for the Results that start insts. The
// steps of those that are used have just been added, last first.
func (c *compiler) completeResults(insts []ssa.Value) {
	next := len(c.steps) - 1
	slot := uint32(firstArg)
	for _, v := range insts {
		if c.f.Inst(v).Op != ssa.Result {
			return
		}
		if c.uses[v] != 0 {
			s := &c.steps[next]
			next--
			s.opcode = opMove
			if c.f.TypeOf(v) == ssa.V128 {
				s.opcode = opMoveVector
			}
			s.fromCallee = slot
		}
		slot += slotCount(c.f.TypeOf(v))
	}
}
