package regalloc

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// likelyUse is the score above which a value is worth loading ahead of need.
const likelyUse = 0.6

// allocateInst places the operands of instruction i, and appends the moves that
// must precede it.
func (a *Allocator) allocateInst(i uint32) {
	inst := &a.Insts[i]
	operands, after := a.OperandsOf(inst), a.after[inst.Operands.Start:inst.Operands.End]
	defs := 0
	for defs < len(operands) && operands[defs].Role != mach.Use {
		defs++
	}
	var fixed mach.RegSet
	if inst.Flags&(mach.HasFixed|mach.Call) != 0 {
		fixed = a.placeFixed(inst, operands, after)
	}
	read := a.placeUses(i, operands[defs:], after[defs:], fixed)

	written := fixed
	for j := range operands[:defs] {
		if op := &operands[j]; op.Role == mach.EarlyDef && op.Constraint != mach.Fixed {
			written |= a.define(op, a.take(op.Value, ^(read|written)))
		}
	}
	for j := defs; j < len(operands); j++ {
		if val := &a.values[operands[j].Value]; val.reg != noReg {
			if val.urgency = after[j]; val.urgency == 0 {
				a.release(val.reg)
			}
		}
	}
	for j := range operands[:defs] {
		switch op := &operands[j]; {
		case op.Constraint == mach.Fixed:
			a.occupy(op.Loc.Reg(), op.Value, true)
		case op.Constraint == mach.Tied:
			written |= a.define(op, a.takeTied(inst, operands, ^written))
		case op.Role == mach.Def:
			written |= a.define(op, a.take(op.Value, ^written))
		}
	}
	for j, op := range operands[:defs] {
		if a.values[op.Value].urgency = after[j]; after[j] == 0 {
			a.release(op.Loc.Reg())
		}
	}
}

func (a *Allocator) define(op *mach.Operand, r mach.Reg) mach.RegSet {
	a.settle(r, op.Value, true)
	op.Loc = r.Loc()
	return r.Set()
}

// placeUses loads the uses that need a register, and returns the registers read.
func (a *Allocator) placeUses(i uint32, uses []mach.Operand, after []float32, fixed mach.RegSet) (read mach.RegSet) {
	missing := false
	for j := range uses {
		op := &uses[j]
		if op.Value == ssa.None || op.Constraint == mach.Fixed {
			continue
		}
		if r := a.values[op.Value].reg; r != noReg {
			op.Loc, read = r.Loc(), read|r.Set()
		} else {
			missing = true
		}
	}
	if !missing {
		return read
	}
	for _, constraint := range [...]mach.Constraint{mach.InReg, mach.Anywhere} {
		for j := range uses {
			op := &uses[j]
			if op.Value == ssa.None || op.Constraint != constraint {
				continue
			}
			if a.values[op.Value].reg == noReg &&
				(constraint == mach.InReg || a.worthLoading(i, op.Value, after[j], fixed)) {
				a.load(op.Value, a.take(op.Value, ^(read|fixed)))
			}
			if op.Loc = a.locate(op.Value); op.Loc.IsReg() {
				read |= op.Loc.Reg().Set()
			}
		}
	}
	return read
}

func (a *Allocator) load(v ssa.Value, r mach.Reg) {
	a.pending = append(a.pending, move{from: a.locate(v), to: r.Loc(), value: v})
	a.settle(r, v, false)
}

// worthLoading reports whether to load a value that could be read from memory:
// if it is used again before the next call, and registers are to spare.
func (a *Allocator) worthLoading(i uint32, v ssa.Value, urgency float32, fixed mach.RegSet) bool {
	if urgency < likelyUse || (a.free(v)&^fixed&^a.fresh()).Len() < 2 {
		return false
	}
	code := a.Code[a.block.ID]
	if a.nextCall < int(i) {
		for a.nextCall = int(i); a.nextCall < int(code.End) && a.Insts[a.nextCall].Flags&mach.Call == 0; {
			a.nextCall++
		}
	}
	return a.nextCall == int(code.End) || urgency >= urgencyAt(code, uint32(a.nextCall))
}

// takeTied returns the register for a result that starts as a copy of a source.
// Uses that die here have been released.
func (a *Allocator) takeTied(inst *mach.Inst, operands []mach.Operand, allowed mach.RegSet) mach.Reg {
	v := operands[0].Value
	var sources, others mach.RegSet
	for j, op := range operands {
		switch {
		case op.Role != mach.Use || !op.Loc.IsReg():
		case j == 1, j == 2 && inst.Flags&mach.Commutes != 0:
			sources |= op.Loc.Reg().Set()
		default:
			others |= op.Loc.Reg().Set()
		}
	}
	allowed &^= others &^ sources
	free := a.free(v) & allowed
	if r := a.hint(v); free.Has(r) {
		return r
	}
	if dying := free & sources; dying != 0 && (free&a.preferred(v) == 0 || dying&a.Convention.CalleeSaved != 0) {
		return a.choose(v, dying)
	}
	return a.take(v, allowed)
}
