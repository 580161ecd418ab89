package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An emitter encodes A64 instructions. None of its moves changes the flags.
type emitter struct {
	a64.Assembler
	codegen.Emitter
	stackFrame
	addresses
}

// A hot loop is aligned like a function, if that takes at most loopPadding bytes.
const funcAlign, loopPadding = 16, 8

// AlignLoop implements codegen.Encoder.
func (e *emitter) AlignLoop() { e.Align(funcAlign, loopPadding) }

// registers holds the allocated registers of an instruction, by field.
type registers [numFields]mach.Reg

// EmitInst implements codegen.Encoder.
func (e *emitter) EmitInst(i uint32, inst *mach.Inst) {
	if inst.Op >= codegen.OpEntry {
		e.emitControl(inst)
		return
	}
	operands := e.OperandsOf(inst)
	tied := len(operands) > 0 && operands[0].Constraint == mach.Tied
	if tied && operands[0].Loc != operands[1].Loc {
		e.move(mach.Move{From: operands[1].Loc, To: operands[0].Loc, Type: e.IR.TypeOf(operands[0].Value)})
	}
	var regs registers
	fields := a64.Word(inst.Imm)
	for _, operand := range operands {
		if field := operand.Field; field == inD || field >= inN {
			regs[field] = operand.Loc.Reg()
			fields |= a64.D(operand.Loc.Reg()) << fieldShifts[field]
		}
	}
	op := a64.Op(inst.Op)
	size := int(inst.Size)
	switch {
	case op >= a64.NumOps:
		e.emitSequence(inst, &regs, fields)
	case !op.AccessesMemory():
		e.Put(op.Of(size) | fields)
	case op.IsLoad():
		e.accessAt(i, op, size, fields.D(), e.addressOf(inst))
	case op.IsStore():
		a := e.prepareStore(i, inst)
		e.accessAt(i, op, size, fields.D(), a)
	case op == a64.St1:
		a := e.prepareStore(i, inst)
		at := e.resolve(a)
		e.Put(op.Of(size) | fields | a64.N(at))
	default: // the others have no offset and no index
		at := e.resolve(e.addressOf(inst))
		e.Put(op.Of(size) | fields | a64.N(at))
	}
}

// emitSequence expands a pseudo-instruction.
func (e *emitter) emitSequence(inst *mach.Inst, regs *registers, fields a64.Word) {
	d := regs[inD]
	switch a64.Op(inst.Op) {
	case opBranch:
		e.branch(a64.Test(fields))
	case opTrapIf:
		e.JumpIf(a64.Test(fields), e.TrapStub(trap.Code(inst.Disp), inst.Pos))
	case opYieldIf:
		e.yieldIf(a64.Test(fields), inst)
	case opSwitch: // an entry is the distance from the table to its target
		e.forgetIP0()
		e.LoadAddress(a64.IP0, e.JumpTable(int(inst.Disp)))
		e.Put(a64.LdrsX.Indexed(4, a64.IP1, a64.IP0, regs[inN], a64.UXTW, true))
		e.Put(a64.Add.Of(8) | a64.D(a64.IP0) | a64.N(a64.IP0) | a64.M(a64.IP1))
		e.Put(a64.Br.Of(8) | a64.N(a64.IP0))
	case opExclusive:
		e.exclusive(inst, regs)
	case opYieldFlag:
		e.findYieldFlag(d)
	case opSymbol:
		e.Put(a64.Adrp.Of(8) | a64.D(d))
		e.Put(a64.AddImm.Of(8) | a64.D(d) | a64.N(d))
		e.AddReloc(e.Here(), machcode.Symbol(inst.Disp), machcode.RelocAddress)
	case opAboveOutgoing:
		e.AddConst(d, a64.SP, int64(e.Outgoing))
	case opAddress:
		a := e.addressOf(inst)
		e.AddConst(d, a.base, int64(a.offset))
	}
}

// exclusive does an atomic update without LSE: it repeats an exclusive load and store until the
// store succeeds. The old value goes to D, the operand is in M, the replacement of a
// compare-and-swap is in A, and N is a temporary for the new value.
func (e *emitter) exclusive(inst *mach.Inst, regs *registers) {
	old := regs[inD]
	stored := regs[inM]
	size := int(inst.Size)
	again := e.NewLabel()
	done := e.NewLabel()
	at := a64.N(e.resolve(e.addressOf(inst)))
	e.Bind(again)
	e.Put(a64.Ldaxr.Of(size) | a64.D(old) | at)
	switch update := atomicUpdates[ssa.Op(inst.Cond)]; {
	case update.repeated != 0:
		stored = regs[inN]
		e.Put(update.repeated.Of(8) | a64.D(stored) | a64.N(old) | a64.M(regs[inM]))
	case update.whole == a64.Casal:
		stored = regs[inA]
		// Only as many bytes of the expected value count as the access has.
		extend := [...]a64.Extend{1: a64.UXTB, 2: a64.UXTH, 4: a64.UXTW, 8: a64.UXTX}[size]
		e.Put(a64.SubsExt.Of(8) | a64.D(a64.ZR) | a64.N(old) | a64.M(regs[inM]) | extend.By(0))
		e.JumpIf(a64.If(a64.NE), done)
	}
	e.Put(a64.Stlxr.Of(size) | a64.M(scratchReg) | a64.D(stored) | at)
	e.JumpIf(a64.IfZero(4).On(scratchReg).Not(), again)
	e.Bind(done)
}
