package amd64

import (
	"encoding/binary"

	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
	"github.com/tamarack/tamarack/internal/trap"
)

// A stub is code that is kept out of the way, behind all blocks.
type stub struct {
	kind        stubKind
	label, back mach.Label
	block       *ir.Block
	depth       uint32

	inst  *mach.Inst
	index uint32 // of inst
	edge  int
	code  trap.Code
	pos   ir.Pos
}

type stubKind uint8

const (
	toTrap stubKind = iota
	alongEdge
	acrossInstances
	byMinusOne
)

func (e *emitter) addStub(s stub) mach.Label {
	s.label, s.block, s.depth = e.NewLabel(), e.block, e.depth
	e.stubs = append(e.stubs, s)
	return s.label
}

func (e *emitter) trapStub(code trap.Code, pos ir.Pos) mach.Label {
	return e.addStub(stub{kind: toTrap, code: code, pos: pos})
}

func (e *emitter) emitStub(s stub) {
	e.Bind(s.label)
	e.block = s.block
	e.setDepth(s.depth)
	switch s.kind {
	case toTrap:
		e.trap(s.code, s.pos)
	case alongEdge:
		e.follow(s.edge)
	case acrossInstances:
		e.callAcrossInstances(s.index, s.inst)
		e.Jump(s.back)
	case byMinusOne:
		e.divideByMinusOne(s.inst)
		e.Jump(s.back)
	}
}

// A jumpTable holds the distances from its start to some of emitter.entries.
type jumpTable struct {
	label   mach.Label
	entries mach.Range
}

// jumpTable makes the table, of n entries, for the current block's switch.
func (e *emitter) jumpTable(n int) mach.Label {
	first := len(e.entries)
	for i := range e.block.Succs {
		e.entries = append(e.entries, e.edgeLabel(i))
	}
	start, cases := len(e.entries), e.IR.Cases(e.block.Terminator())
	for i := range n {
		e.entries = append(e.entries, e.entries[first+int(cases[min(i, len(cases)-1)])])
	}
	table := jumpTable{e.NewLabel(), mach.Range{Start: uint32(start), End: uint32(len(e.entries))}}
	e.jumpTables = append(e.jumpTables, table)
	return table.label
}

func (e *emitter) constantLabel(v ir.Value) mach.Label {
	if e.pool[v] == 0 {
		e.pool[v] = e.NewLabel()
		e.constants = append(e.constants, v)
	}
	return e.pool[v]
}

// emitData appends the constants and jump tables. Each constant takes a vector's
// room, since a scalar may be read as one.
func (e *emitter) emitData() {
	const vectorSize = 16
	if len(e.constants)+len(e.jumpTables) > 0 {
		e.Align(vectorSize, vectorSize)
	}
	for _, v := range e.constants {
		e.Bind(e.pool[v])
		for _, half := range e.IR.ConstBits(v) {
			e.Bytes = binary.LittleEndian.AppendUint64(e.Bytes, half)
		}
	}
	for _, table := range e.jumpTables {
		e.Bind(table.label)
		start := e.Here()
		for _, target := range e.entries[table.entries.Start:table.entries.End] {
			e.Fixup(x86.Relative32, e.Here(), start, target)
			e.Bytes = append(e.Bytes, 0, 0, 0, 0)
		}
	}
}
