package regalloc

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// likelyUse is the score above which a value is worth loading ahead of need.
const likelyUse = 0.6

// allocateInst places the operands of instruction i, and appends the moves that must precede
// it. An instruction's results come first among its operands, then its uses. In this file,
// after[j] is the urgency that operand j has once the instruction has run.
func (a *Allocator) allocateInst(i uint32) {
	inst := &a.Insts[i]
	operands := a.OperandsOf(inst)
	after := a.after[inst.Operands.Start:inst.Operands.End]
	defs := 0
	for defs < len(operands) && operands[defs].Role != mach.Use {
		defs++
	}
	var fixed mach.RegSet
	if inst.Flags&(mach.HasFixed|mach.Call) != 0 {
		fixed = a.placeFixed(inst, operands, after)
	}
	read := a.placeUses(i, operands[defs:], after[defs:], fixed)

	// An early result is written while the uses are still needed, so it cannot share with them.
	written := fixed
	for j := range operands[:defs] {
		op := &operands[j]
		if op.Role == mach.EarlyDef && op.Constraint != mach.Fixed {
			written |= a.define(op, a.take(op.Value, ^(read|written)))
		}
	}
	// The other results may take the registers of the uses that die here.
	for j := defs; j < len(operands); j++ {
		val := &a.values[operands[j].Value]
		if val.reg != noReg {
			a.passUse(val, after[j])
		}
	}
	for j := range operands[:defs] {
		op := &operands[j]
		switch {
		case op.Constraint == mach.Fixed:
			a.occupy(op.Loc.Reg(), op.Value, true)
		case op.Constraint == mach.Tied:
			written |= a.define(op, a.takeTied(inst, operands, ^written))
		case op.Role == mach.Def:
			written |= a.define(op, a.take(op.Value, ^written))
		}
	}
	for j, op := range operands[:defs] {
		a.values[op.Value].urgency = after[j]
		if after[j] == 0 {
			a.release(op.Loc.Reg()) // Nothing uses this result.
		}
	}
}

// passUse moves on from a use of val, which is in a register, and frees that if it was the last.
func (a *Allocator) passUse(val *value, urgency float32) {
	val.urgency = urgency
	if urgency == 0 {
		a.release(val.reg)
	}
}

// define puts a result in r, and returns r as a set.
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
		r := a.values[op.Value].reg
		if r == noReg {
			missing = true
			continue
		}
		op.Loc = r.Loc()
		read |= r.Set()
	}
	if !missing {
		return read
	}
	// Those that must have a register get theirs first.
	for _, constraint := range [...]mach.Constraint{mach.InReg, mach.Anywhere} {
		for j := range uses {
			op := &uses[j]
			if op.Value == ssa.None || op.Constraint != constraint {
				continue
			}
			inMemory := a.values[op.Value].reg == noReg
			if inMemory && (constraint == mach.InReg || a.worthLoading(i, op.Value, after[j], fixed)) {
				a.load(op.Value, a.take(op.Value, ^(read|fixed)))
			}
			op.Loc = a.locate(op.Value)
			if op.Loc.IsReg() {
				read |= op.Loc.Reg().Set()
			}
		}
	}
	return read
}

func (a *Allocator) load(v ssa.Value, r mach.Reg) {
	a.addMove(v, r.Loc())
	a.settle(r, v, false)
}

// worthLoading reports whether to load a value that could be read from memory:
// if it is used again before the next call, and registers are to spare.
func (a *Allocator) worthLoading(i uint32, v ssa.Value, urgency float32, fixed mach.RegSet) bool {
	if urgency < likelyUse {
		return false
	}
	spare := a.free(v) &^ fixed &^ a.unsaved()
	if spare.Len() < 2 {
		return false
	}
	code := a.Code[a.block.ID]
	call := a.callAfter(i, code)
	return call == code.End || urgency >= urgencyAt(code, call)
}

// callAfter returns the block's first call at or after instruction i, or else code.End. Since i
// only grows within a block, all its calls together read the block once.
func (a *Allocator) callAfter(i uint32, code mach.Range) uint32 {
	if a.nextCall < int(i) {
		a.nextCall = int(i)
		for a.nextCall < int(code.End) && a.Insts[a.nextCall].Flags&mach.Call == 0 {
			a.nextCall++
		}
	}
	return uint32(a.nextCall)
}

// takeTied returns the register for a result that starts as a copy of a source, as in x86's
// two-operand form. The source is the first use, or either of two if the instruction commutes.
// Uses that die here have been released.
func (a *Allocator) takeTied(inst *mach.Inst, operands []mach.Operand, allowed mach.RegSet) mach.Reg {
	v := operands[0].Value
	var sources, others mach.RegSet
	for j, op := range operands {
		if op.Role != mach.Use || !op.Loc.IsReg() {
			continue
		}
		isSource := j == 1 || j == 2 && inst.Flags&mach.Commutes != 0
		if isSource {
			sources |= op.Loc.Reg().Set()
		} else {
			others |= op.Loc.Reg().Set()
		}
	}
	// The copy is made before the other uses are read, so it must not overwrite one.
	allowed &^= others &^ sources
	free := a.free(v) & allowed
	if r := a.hint(v); free.Has(r) {
		return r
	}
	// A dying source's register saves the copy, unless v would have to leave it for a call.
	if dying := free & sources; dying != 0 {
		hasBetter := free&a.preferred(v) != 0 && dying&a.Convention.CalleeSaved == 0
		if !hasBetter {
			return a.choose(v, dying)
		}
	}
	return a.take(v, allowed)
}
