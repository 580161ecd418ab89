package codegen

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A jumpTable is a range of Emitter.entries. In the code, each entry is the 32-bit distance from
// the start of the table to its target.
type jumpTable struct {
	label   mach.Label
	entries mach.Range
}

// JumpTable makes the table, of n entries, for the current block's switch.
func (e *Emitter) JumpTable(n int) mach.Label {
	// The labels of the edges go first, outside the table, so that cases share an edge's stub.
	first := len(e.entries)
	for i := range e.Block.Succs {
		e.entries = append(e.entries, e.EdgeLabel(i))
	}
	start := len(e.entries)
	cases := e.IR.Cases(e.Block.Terminator())
	for i := range n {
		edge := cases[min(i, len(cases)-1)] // padding repeats the default, which is last
		e.entries = append(e.entries, e.entries[first+int(edge)])
	}
	table := jumpTable{e.buffer.NewLabel(), mach.Range{Start: uint32(start), End: uint32(len(e.entries))}}
	e.jumpTables = append(e.jumpTables, table)
	return table.label
}

// ConstantLabel returns the place of a constant in the pool.
func (e *Emitter) ConstantLabel(v ssa.Value) mach.Label {
	if e.pool[v] == 0 {
		e.pool[v] = e.buffer.NewLabel()
		e.constants = append(e.constants, v)
	}
	return e.pool[v]
}

// emitData appends the constants and jump tables. Each constant takes a vector's
// room, since a scalar may be read as one.
func (e *Emitter) emitData() {
	const vectorSize = 16
	if len(e.constants)+len(e.jumpTables) > 0 {
		e.buffer.Align(vectorSize, vectorSize)
	}
	for _, v := range e.constants {
		e.buffer.Bind(e.pool[v])
		for range max(1, e.IR.TypeOf(v).Size()/vectorSize) {
			for _, half := range e.IR.ConstBits(v) {
				e.buffer.Bytes = binary.LittleEndian.AppendUint64(e.buffer.Bytes, half)
			}
		}
	}
	for _, table := range e.jumpTables {
		e.buffer.Bind(table.label)
		start := e.buffer.Here()
		for _, target := range e.entries[table.entries.Start:table.entries.End] {
			e.buffer.Fixup(relative32, e.buffer.Here(), start, target)
			e.buffer.Bytes = append(e.buffer.Bytes, 0, 0, 0, 0)
		}
	}
}

func relative32(code []byte, distance int32) { binary.LittleEndian.PutUint32(code, uint32(distance)) }
