package codegen

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A stub is code that is kept out of the way, behind all blocks.
type stub struct {
	kind        stubKind
	label, back mach.Label
	block       *ssa.Block
	depth       uint32

	inst  *mach.Inst
	index uint32 // of inst
	edge  int
	code  trap.Code
	pos   ssa.Pos
}

type stubKind uint8

const (
	toTrap stubKind = iota
	alongEdge
	acrossInstances
	rareCase
)

func (e *Emitter) addStub(s stub) mach.Label {
	s.label, s.block, s.depth = e.buffer.NewLabel(), e.Block, e.Depth
	e.stubs = append(e.stubs, s)
	return s.label
}

// TrapStub returns where to jump in order to trap.
func (e *Emitter) TrapStub(code trap.Code, pos ssa.Pos) mach.Label {
	return e.addStub(stub{kind: toTrap, code: code, pos: pos})
}

func (e *Emitter) emitStub(s stub) {
	if e.buffer.Bind(s.label); e.OnLabel != nil {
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

// RareStub returns where to jump for the rare case of an instruction.
func (e *Emitter) RareStub(inst *mach.Inst, back mach.Label) mach.Label {
	return e.addStub(stub{kind: rareCase, inst: inst, back: back})
}
