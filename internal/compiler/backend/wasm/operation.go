package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An operation is the wasm code for one or a few IR instructions. It pops its
// operands and pushes its result. Its code may also get and set other values.
type operation struct {
	code     span // of selection.snippets
	operands span // of selection.operands
	result   ssa.Value
	effect   effect
	placed   bool
}

// An effect says what an operation may not be reordered with: see conflicts.
type effect uint8

const (
	pure effect = iota
	readsGlobal
	loads // traps only as any other load would, so that loads may pass each other
	ordered
	writesGlobal
	numEffects
)

const noOperation = -1

// A value is what is known of an ssa.Value.
type value struct {
	typ       wasm.ValType
	operation int32 // that defines it
	block     int32
	irUses    int32
	uses      int32 // by operations and phis
	pending   int32 // the uses in the current block that stackify has not reached
	class     int32 // 0 unless it needs a local
	constant  bool  // written out at each use
}

type selection struct {
	operations []operation
	byBlock    []span
	operands   []ssa.Value
	snippets   []instr
	catches    []wasm.Catch
	references []ssa.Value
	selecting  *ssa.Block
	args       []ssa.Value
	snippet    []instr
}

// define adds an operation. Its result is v, unless that has no type.
func (b *Backend) define(v ssa.Value, effect effect, operands []ssa.Value, code ...instr) {
	if b.f.TypeOf(v) == ssa.Void {
		v = ssa.None
	}
	index := int32(len(b.operations))
	b.values[v].operation, b.values[v].block = index, b.selecting.ID
	for _, in := range code {
		if in.op == wasm.OpLocalSet {
			b.values[in.x].operation, b.values[in.x].block = index, b.selecting.ID
		}
	}
	b.operations = append(b.operations, operation{
		code: store(&b.snippets, code...), operands: store(&b.operands, operands...), result: v, effect: effect,
	})
}

// derive adds a pure operation that the IR does not have, and returns its result.
func (b *Backend) derive(t ssa.Type, typ wasm.ValType, in instr, operands ...ssa.Value) ssa.Value {
	v := b.fresh(t, typ)
	b.define(v, pure, operands, in)
	return v
}

func (b *Backend) fresh(t ssa.Type, typ wasm.ValType) ssa.Value {
	b.values = append(b.values, value{typ: typ, operation: noOperation})
	return b.f.Add(ssa.Inst{Op: ssa.Invalid, Type: t})
}

// number returns a constant.
func (b *Backend) number(t ssa.Type, bits uint64) ssa.Value {
	v := b.f.Const(t, bits)
	if int(v) == len(b.values) {
		b.values = append(b.values, value{typ: numberTypes[t], operation: noOperation, constant: true})
	}
	return v
}

// countUses also discards the operations that selection has left without a user.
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
		if op.placed = op.effect <= readsGlobal && op.result != ssa.None && b.values[op.result].uses == 0; !op.placed {
			b.eachUse(op, func(v *value) { v.uses++ })
		}
	}
}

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
