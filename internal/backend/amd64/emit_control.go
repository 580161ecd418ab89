package amd64

import (
	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/mach"
	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/trap"
)

func (e *emitter) emitControl(i uint32, inst *mach.Inst) {
	switch x86.Op(inst.Op) {
	case opCall:
		e.call(i, inst)
	case opTailCall:
		e.tailCall(inst)
	case opReturn:
		e.epilogue()
		e.Return(e.own.Popped)
	case opJump:
		e.follow(0)
	case opBranch:
		e.branch(x86.Cond(inst.Cond))
	case opSwitch:
		e.Emit(x86.Inst{Op: x86.Jmp, RM: x86.Direct(e.OperandsOf(inst)[0].Loc.Reg())})
	case opTrap:
		e.trap(trap.Code(inst.Imm), inst.Pos)
	}
}

// follow emits what happens on the current block's edge i, and goes along it.
func (e *emitter) follow(i int) {
	if e.OpensFrame(e.block, i) {
		e.prologue()
	}
	e.moves(e.EdgeMoves(e.block, i), false)
	if target := e.Target(e.block, i); target != e.next {
		e.Jump(mach.Label(target.ID))
	}
}

// edgeLabel returns where to jump in order to take the current block's edge i.
func (e *emitter) edgeLabel(i int) mach.Label {
	if e.IsPlain(e.block, i) {
		return mach.Label(e.Target(e.block, i).ID)
	}
	return e.addStub(stub{kind: alongEdge, edge: i})
}

func (e *emitter) branch(cond x86.Cond) {
	last := e.FallThrough(e.block, e.next)
	if last == 0 {
		cond = cond.Not()
	}
	taken := e.edgeLabel(1 - last)
	switch cond {
	case floatNotEqual:
		e.JumpIf(x86.NotEqual, taken)
		e.JumpIf(x86.Parity, taken)
	case floatEqual:
		unordered := e.NewLabel()
		e.JumpIf(x86.Parity, unordered)
		e.JumpIf(x86.Equal, taken)
		e.Bind(unordered)
	default:
		e.JumpIf(cond, taken)
	}
	e.follow(last)
}

func (e *emitter) trap(code trap.Code, pos ir.Pos) {
	if e.inC {
		e.Bytes = append(e.Bytes, 0x0f, 0x0b) // ud2
		return
	}
	e.AddEvent(e.Here(), object.Event{Kind: object.TrapPoint, Trap: code, Value: uint32(pos)})
	e.toSymbol(x86.CallRelative, object.TrapStub)
}

func (e *emitter) toSymbol(op x86.Op, symbol object.Symbol) {
	e.Emit(x86.Inst{Op: op, Size: 4})
	e.AddReloc(e.Here(), symbol, object.RelocCall)
}

// transfer emits the call or jump instruction itself.
func (e *emitter) transfer(inst *mach.Inst, relative, indirect x86.Op) {
	switch callKind(inst.Scale) {
	case toSymbol:
		e.toSymbol(relative, object.Symbol(inst.Imm))
	case toAddress:
		operands := e.OperandsOf(inst)
		e.Emit(x86.Inst{Op: indirect, RM: x86.Direct(operands[len(operands)-1].Loc.Reg())})
	case toRecord:
		e.Emit(x86.Inst{Op: indirect, RM: x86.At(calleeReg, layout.RecordCode)})
	case toRuntime:
		request(&e.Assembler, indirect, object.Request(inst.Imm))
	}
}

func request(a *x86.Assembler, op x86.Op, r object.Request) {
	a.MoveConst(calleeReg, uint64(r))
	a.Emit(x86.Inst{Op: op, RM: x86.At(contextReg, layout.HostEntry)})
}

// call leaves a call into another instance to a stub.
func (e *emitter) call(i uint32, inst *mach.Inst) {
	if e.inC {
		e.callC(i, inst)
		return
	}
	done := e.NewLabel()
	if callKind(inst.Scale) == toRecord {
		e.Emit(x86.Inst{Op: x86.Cmp, Size: 8, Reg: contextReg, RM: x86.At(calleeReg, layout.RecordContext)})
		e.JumpIf(x86.NotEqual, e.addStub(stub{kind: acrossInstances, inst: inst, index: i, back: done}))
	}
	e.callSite(i, inst)
	if inst.Cond != 0 {
		e.reloadPinned()
	}
	e.Bind(done)
}

func (e *emitter) callAcrossInstances(i uint32, inst *mach.Inst) {
	e.saveContext()
	e.switchInstance()
	e.callSite(i, inst)
	e.reloadPinned()
}

func (e *emitter) callSite(i uint32, inst *mach.Inst) {
	e.AddEvent(e.Here(), object.Event{Kind: object.Position, Value: uint32(inst.Pos)})
	e.transfer(inst, x86.CallRelative, x86.Call)
	site := mach.CallSite{Return: e.Here(), Popped: uint32(inst.Disp), Refs: e.StackMap(i), SlotBase: e.outgoing}
	if inst.Flags&mach.Throws != 0 {
		site.Handler = mach.Label(e.block.Succs[1].Block.ID)
	}
	e.AddCall(site)
	e.setDepth(e.depth - site.Popped)
	e.grow(inst.Disp)
}

func (e *emitter) tailCall(inst *mach.Inst) {
	if area := uint32(inst.Disp); e.inC || area == 0 && e.own.Area == 0 {
		e.epilogue()
	} else {
		e.replaceFrame(area)
	}
	if callKind(inst.Scale) == toRecord {
		e.switchInstance()
	}
	e.transfer(inst, x86.JmpRelative, x86.Jmp)
}
