package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// checkRules checks all that does not depend on what the locations hold.
func (c *checker) checkRules() error {
	if err := c.checkTables(); err != nil {
		return err
	}
	for _, b := range c.IR.Blocks {
		throwers := 0
		for i := c.Code[b.ID].Start; i < c.Code[b.ID].End; i++ {
			if c.Insts[i].Flags&mach.Throws != 0 {
				throwers++
			}
			if err := errors.Join(c.checkMoves(c.MovesBefore(i)), c.checkInst(i)); err != nil {
				return atInst(b, i, err)
			}
		}
		if throwers > 1 || throwers == 1 != c.invokes(b) {
			return fmt.Errorf("block %d ends in %v, and has %d calls that throw", b.ID, c.IR.Inst(b.Terminator()).Op, throwers)
		}
		for i, e := range b.Succs {
			if err := c.checkMoves(c.EdgeMoves(b, i)); err != nil {
				return fmt.Errorf("block %d, edge %d to block %d: %w", b.ID, i, e.Block.ID, err)
			}
		}
	}
	return nil
}

func (c *checker) checkTables() error {
	blocks := c.IR.Blocks
	if len(c.Before) < len(c.Insts) || len(c.FirstEdge) < len(blocks) || len(c.StackMaps) > 0 && len(c.StackMaps) < len(c.Insts) {
		return errors.New("a table of moves or stack maps is too short")
	}
	if extra := c.Saved &^ c.Convention.CalleeSaved; extra != 0 {
		return fmt.Errorf("%v is in Saved but is not callee-saved", extra.First().Loc())
	}
	if len(c.Order) != len(blocks) || c.Order[0] != c.IR.Entry() {
		return errors.New("the order does not have every block, with the entry first")
	}
	placed := make([]bool, len(blocks))
	for i, b := range c.Order {
		if placed[b.ID] {
			return fmt.Errorf("block %d is in the order twice", b.ID)
		}
		placed[b.ID] = true
		if i > 0 && c.Graph.Cold[c.Order[i-1].ID] && !c.Graph.Cold[b.ID] {
			return fmt.Errorf("block %d is hot but follows a cold one in the order", b.ID)
		}
	}
	return nil
}

func (c *checker) checkInst(i uint32) error {
	inst := &c.Insts[i]
	operands := c.OperandsOf(inst)
	for j, o := range operands {
		if o.Value == ssa.None {
			continue
		}
		if err := c.checkOperand(inst, operands, j); err != nil {
			return fmt.Errorf("operand %d, v%d in %v: %w", j, o.Value, o.Loc, err)
		}
	}
	if unsaved := c.Convention.CalleeSaved &^ c.Saved; inst.Flags&mach.Throws != 0 && unsaved != 0 {
		return fmt.Errorf("the call throws, but %v is not in Saved", unsaved.First().Loc())
	}
	if inst.Flags&mach.Call == 0 {
		return nil
	}
	for _, slot := range c.StackMap(i) {
		if slot.Kind() != mach.Slot {
			return fmt.Errorf("the stack map lists %v, which is no slot", slot)
		}
		if err := c.checkPlace(slot, ssa.Ref); err != nil {
			return fmt.Errorf("stack map: %w", err)
		}
	}
	return nil
}

func (c *checker) checkOperand(inst *mach.Inst, operands []mach.Operand, j int) error {
	o := operands[j]
	if err := c.checkPlace(o.Loc, c.IR.TypeOf(o.Value)); err != nil {
		return err
	}
	switch kind := o.Loc.Kind(); {
	case o.Constraint == mach.Fixed && inst.Flags&(mach.HasFixed|mach.Call) == 0:
		return errors.New("it is fixed, but the instruction lacks HasFixed")
	case o.Constraint != mach.Fixed && inst.Flags&mach.Call != 0:
		return errors.New("it belongs to a call but is not fixed")
	case o.Constraint == mach.Tied && (j > 0 || o.Role == mach.Use || len(operands) < 2 || operands[1].Role != mach.Use):
		return errors.New("it is tied, but is not a first definition that a use follows")
	case kind == mach.Register:
	case o.Role != mach.Use, o.Constraint == mach.InReg:
		return errors.New("it must be in a register")
	case (o.Constraint == mach.Fixed) != (kind == mach.Outgoing || kind == mach.Incoming):
		return errors.New("its constraint rules out that kind of location")
	}
	if !o.Loc.IsReg() {
		return nil
	}
	if o.Constraint != mach.Fixed && slices.Contains(c.Convention.Scratch[:], o.Loc) {
		return errors.New("it is in a scratch register")
	}
	for k, other := range operands {
		if k != j && other.Loc == o.Loc && !mayShare(o, other) {
			return fmt.Errorf("it may not share a register with operand %d, v%d", k, other.Value)
		}
	}
	if o.Role != mach.Use {
		return c.checkWritten(o.Loc)
	}
	return nil
}

func mayShare(a, b mach.Operand) bool {
	switch {
	case (a.Constraint == mach.Fixed) != (b.Constraint == mach.Fixed):
		return false
	case a.Role == mach.EarlyDef, b.Role == mach.EarlyDef:
		return false
	}
	return a.Role == mach.Use || b.Role == mach.Use
}

func (c *checker) checkMoves(moves []mach.Move) error {
	for _, m := range moves {
		if err := c.checkMove(m); err != nil {
			return fmt.Errorf("move of %v from %v to %v: %w", m.Type, m.From, m.To, err)
		}
	}
	return nil
}

func (c *checker) checkMove(m mach.Move) error {
	if err := errors.Join(c.checkPlace(m.From, m.Type), c.checkPlace(m.To, m.Type), c.checkWritten(m.To)); err != nil || !m.Swap {
		return err
	}
	if !m.From.IsReg() || !m.To.IsReg() || c.Convention.Scratch[mach.ClassOf(m.Type)].Kind() != mach.Nowhere {
		return errors.New("the target cannot swap these")
	}
	return c.checkWritten(m.From)
}

// checkPlace checks that loc exists and can hold a t.
func (c *checker) checkPlace(loc mach.Loc, t ssa.Type) error {
	class := mach.ClassOf(t)
	kind := loc.Kind()
	index := loc.Index()
	switch kind {
	case mach.Register:
		if index >= mach.MaxRegs || !c.Convention.Allocatable[class].Has(loc.Reg()) && loc != c.Convention.Scratch[class] {
			return fmt.Errorf("%v is not a register that may be given a value of type %v", loc, t)
		}
	case mach.Slot, mach.Outgoing, mach.Incoming:
		if index%wordSize != 0 {
			return fmt.Errorf("%v is not aligned", loc)
		}
		if kind == mach.Slot && index+mach.SlotSize(t) > c.SlotBytes {
			return fmt.Errorf("%v ends beyond the %d bytes of slots", loc, c.SlotBytes)
		}
	case mach.Constant:
		if int(index) >= len(c.IR.Insts) || !c.isConstant(ssa.Value(index)) {
			return fmt.Errorf("v%d is not a constant", index)
		}
	default:
		return errors.New("a location is missing")
	}
	return nil
}

func (c *checker) checkWritten(loc mach.Loc) error {
	if loc.Kind() == mach.Constant {
		return errors.New("a constant is written")
	}
	if loc.IsReg() && (c.Convention.CalleeSaved &^ c.Saved).Has(loc.Reg()) {
		return fmt.Errorf("%v is written but is not in Saved", loc)
	}
	return nil
}
