package codegen

import "github.com/tamarack/tamarack/internal/compiler/machine/mach"

// A Caller is the part of an Encoder that takes the steps of a call.
type Caller interface {
	// Call emits the call instruction itself.
	Call(inst *mach.Inst)
	// JumpIfCrossing jumps if the record in the callee register is another instance's.
	JumpIfCrossing(target mach.Label)
	// SaveContext stores the context register in the frame.
	SaveContext()
	// SwitchInstance loads the pinned registers for the instance of that record.
	SwitchInstance()
	// ReloadPinned restores the function's own pinned registers, from the saved context.
	ReloadPinned()
	// Grow moves the stack pointer down, or up if bytes is negative.
	Grow(bytes int32)
}

// emitCall emits an OpCall. A call through a record usually stays in its instance, so the path that
// switches the pinned registers goes into a stub.
func (e *Emitter) emitCall(i uint32, inst *mach.Inst) {
	if e.InC {
		e.encoder.Call(inst)
		e.markReturnInC(i, inst)
		return
	}
	done := e.buffer.NewLabel()
	if CallKind(inst.Scale) == ToRecord {
		e.encoder.JumpIfCrossing(e.addStub(stub{kind: acrossInstances, inst: inst, index: i, back: done}))
	}
	e.callSite(i, inst)
	if inst.Cond == reloadsPinned {
		e.encoder.ReloadPinned()
	}
	e.buffer.Bind(done)
}

func (e *Emitter) callAcrossInstances(i uint32, inst *mach.Inst) {
	e.encoder.SaveContext()
	e.encoder.SwitchInstance()
	e.callSite(i, inst)
	e.encoder.ReloadPinned()
}

// callSite emits the call and records its return address, stack map and handler. The callee pops
// its stack arguments, so the caller then lowers the stack pointer again.
func (e *Emitter) callSite(i uint32, inst *mach.Inst) {
	e.MarkPosition(inst.Pos)
	e.encoder.Call(inst)
	site := mach.CallSite{Return: e.buffer.Here(), Popped: uint32(inst.Disp), Refs: e.StackMap(i), SlotBase: e.Outgoing}
	if inst.Flags&mach.Throws != 0 {
		site.Handler = mach.Label(e.Block.Succs[1].Block.ID)
	}
	e.AddCall(site)
	e.SetDepth(e.Depth - site.Popped)
	e.encoder.Grow(inst.Disp)
}
