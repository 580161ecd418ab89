package codegen

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A stub is rarely run code. It is requested while its block is emitted, and written after all the
// blocks, so that the common path falls straight through.
type stub struct {
	kind  stubKind
	label mach.Label
	block *ssa.Block // the block that jumps to it
	depth uint32     // the Depth there

	back  mach.Label // acrossInstances and rareCase: where to resume
	inst  *mach.Inst // acrossInstances and rareCase
	index uint32     // acrossInstances: the index of inst
	edge  int        // alongEdge
	code  trap.Code  // toTrap
	pos   ssa.Pos    // toTrap
}

type stubKind uint8

const (
	toTrap          stubKind = iota // raises a trap
	alongEdge                       // runs the code on an edge of a conditional branch or a switch
	acrossInstances                 // calls a function of another instance
	rareCase                        // holds what Encoder.EmitRare writes
)

func (e *Emitter) addStub(s stub) mach.Label {
	s.label = e.buffer.NewLabel()
	s.block = e.Block
	s.depth = e.Depth
	e.stubs = append(e.stubs, s)
	return s.label
}

// TrapStub returns where to jump in order to trap.
func (e *Emitter) TrapStub(code trap.Code, pos ssa.Pos) mach.Label {
	return e.addStub(stub{kind: toTrap, code: code, pos: pos})
}

func (e *Emitter) emitStub(s stub) {
	e.buffer.Bind(s.label)
	if e.OnLabel != nil {
		e.OnLabel(nil)
	}
	e.Block = s.block
	e.SetDepth(s.depth)
	e.noteStubOrigin(s)
	switch s.kind {
	case toTrap:
		e.encoder.EmitTrap(s.code, s.pos)
	case alongEdge:
		e.Follow(s.edge)
	case acrossInstances:
		e.callAcrossInstances(s.index, s.inst)
		e.encoder.Jump(s.back)
	case rareCase:
		e.encoder.EmitRare(s.inst)
		e.encoder.Jump(s.back)
	}
}

// RareStub returns where to jump for the rare case of inst. The stub ends with a jump to back.
func (e *Emitter) RareStub(inst *mach.Inst, back mach.Label) mach.Label {
	return e.addStub(stub{kind: rareCase, inst: inst, back: back})
}
