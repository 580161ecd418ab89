package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An operation is the wasm code for one or a few IR instructions. It pops its operands and
// pushes its result, if it has one. Its code may also read and write other values, with a
// local.get or local.set that names the ssa.Value.
//
// Operations are numbered in program order, so comparing two indices tells which comes first.
type operation struct {
	code     span // of selection.snippets
	operands span // of selection.operands
	result   ssa.Value
	effect   effect
	done     bool // it needs no more code: it is dead, or stackify has written it
}

// An effect says what an operation may not be reordered with. The table is conflicts.
type effect uint8

const (
	pure         effect = iota
	readsGlobal         // reads a mutable global
	loads               // traps only as any other load would, so loads may pass each other
	ordered             // may trap, or touches any state other than the globals
	writesGlobal        // may do anything: a global.set or a call
	numEffects
)

const noOperation = -1

// A value is what the back end knows about an ssa.Value.
type value struct {
	typ       wasm.ValType
	operation int32 // the index of the operation that defines it, or noOperation
	block     int32 // the ID of the block that defines it
	irUses    int32 // its uses in the IR
	uses      int32 // its uses by live operations and by phis
	pending   int32 // its uses in the current block that stackify has yet to reach
	class     int32 // the class that it starts in, or 0 if it needs no local
	constant  bool  // it is a constant that is written out at each use
}

// selection is the state of instruction selection.
type selection struct {
	operations []operation
	byBlock    []span       // the operations of each block
	operands   []ssa.Value  // of all operations
	snippets   []instr      // the code of all operations
	catches    []wasm.Catch // the clauses of all try_tables
	selecting  *ssa.Block   // the current block
	args       []ssa.Value  // the buffer that argsOf returns
	snippet    []instr      // the code of the operation being built
}

// define adds an operation to the current block. Its result is v, unless v has no type.
func (b *Backend) define(v ssa.Value, effect effect, operands []ssa.Value, code ...instr) {
	if b.f.TypeOf(v) == ssa.Void {
		v = ssa.None
	}
	b.noteDefinition(v)
	for _, in := range code {
		if in.op == wasm.OpLocalSet {
			b.noteDefinition(ssa.Value(in.x))
		}
	}
	b.operations = append(b.operations, operation{
		code:     appendList(&b.snippets, code...),
		operands: appendList(&b.operands, operands...),
		result:   v,
		effect:   effect,
	})
}

// noteDefinition records that the next operation defines v.
func (b *Backend) noteDefinition(v ssa.Value) {
	info := &b.values[v]
	info.operation = int32(len(b.operations))
	info.block = b.selecting.ID
}

// derive adds a pure operation that the IR does not have, and returns its result.
func (b *Backend) derive(t ssa.Type, typ wasm.ValType, in instr, operands ...ssa.Value) ssa.Value {
	v := b.newValue(t, typ)
	b.define(v, pure, operands, in)
	return v
}

// newValue returns a value that no IR instruction defines. Its Op is ssa.Invalid. Like number,
// it may move b.values and the function's instructions.
func (b *Backend) newValue(t ssa.Type, typ wasm.ValType) ssa.Value {
	b.values = append(b.values, value{typ: typ, operation: noOperation})
	return b.f.Add(ssa.Inst{Op: ssa.Invalid, Type: t})
}

// number returns a constant.
func (b *Backend) number(t ssa.Type, bits uint64) ssa.Value {
	v := b.f.Const(t, bits)
	if isNew := int(v) == len(b.values); isNew {
		b.values = append(b.values, value{typ: numberTypes[t], operation: noOperation, constant: true})
	}
	return v
}

// countUses fills in value.uses, and discards the operations that selection has left without a
// user. It goes backward, so that the operands of a dead operation can be found dead too.
func (b *Backend) countUses() {
	for _, block := range b.f.Blocks {
		for _, phi := range b.f.Phis(block) {
			for _, arg := range b.f.Args(phi) {
				b.values[arg].uses++
			}
		}
	}
	for i := range slices.Backward(b.operations) {
		op := &b.operations[i]
		removable := op.effect == pure || op.effect == readsGlobal
		if removable && op.result != ssa.None && b.values[op.result].uses == 0 {
			op.done = true
			continue
		}
		b.eachUse(op, func(v *value) { v.uses++ })
	}
}

// eachUse visits the values that op reads, from the stack or from locals.
func (b *Backend) eachUse(op *operation, visit func(*value)) {
	for _, v := range part(b.operands, op.operands) {
		visit(&b.values[v])
	}
	for _, in := range part(b.snippets, op.code) {
		if in.op == wasm.OpLocalGet {
			visit(&b.values[in.x])
		}
	}
}
