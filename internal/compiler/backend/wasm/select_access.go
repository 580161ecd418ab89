package wasm

import (
	"math"
	"sync"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An access is what a memory instruction does, in the terms of the IR.
type access struct {
	op     ssa.Op
	shape  ssa.Type // in memory
	typ    ssa.Type // of the value that is loaded or stored
	vector ssa.Form // what is done to that value as well
}

// An accessTable is the translator's table of accesses, and its inverse.
type accessTable struct {
	of    [wasm.NumOps]access
	plain [ssa.NumOps]*[ssa.NumTypes][ssa.NumTypes]wasm.Op // by shape and type
	fused map[access]wasm.Op
}

var accesses = sync.OnceValue(func() *accessTable {
	t := &accessTable{fused: map[access]wasm.Op{}}
	for op := range wasm.Op(wasm.NumOps) {
		plain := ssa.WasmAccesses()[op]
		typ, vector := plain.Result, plain.Vector
		if plain.Op == ssa.Invalid {
			continue
		}
		if typ == ssa.Void {
			typ = ssa.TypeOf(op.Info().Params[1], nil)
		}
		t.of[op] = access{plain.Op, plain.Shape, typ, vector}
		if vector.Op != ssa.Invalid {
			t.fused[t.of[op]] = op
		} else {
			if t.plain[plain.Op] == nil {
				t.plain[plain.Op] = new([ssa.NumTypes][ssa.NumTypes]wasm.Op)
			}
			t.plain[plain.Op][plain.Shape][typ] = op
		}
	}
	return t
})

// lookUp returns the instruction for a plain access, or 0.
func (t *accessTable) lookUp(op ssa.Op, shape, typ ssa.Type) wasm.Op {
	switch {
	case op == ssa.AtomicNotify:
		return wasm.OpMemoryAtomicNotify
	case op == ssa.LoadS && shape == typ:
		op = ssa.Load
	case typ == ssa.V128 && shape.IsFloat():
		shape -= ssa.F32 - ssa.I32
	}
	return t.plain[op][shape][typ]
}

// selectAccess covers an access, and after a load what a vector load can do too.
func (b *Backend) selectAccess(insts []ssa.Value) int {
	v := insts[0]
	inst, next := *b.f.Inst(v), *b.f.Inst(insts[1])
	if inst.Op == ssa.Load && next.Type == ssa.V128 && next.Op.Has(ssa.Regular) && b.values[v].irUses == 1 && next.Args[next.Op.Info().Arity-1] == v {
		if op, ok := b.accesses.fused[access{ssa.Load, inst.Shape, inst.Type, ssa.Form{Op: next.Op, Shape: next.Shape}}]; ok {
			args := []ssa.Value{inst.Args[0], next.Args[0]}[:next.Op.Info().Arity]
			b.defineAccess(insts[1], &inst, instr{op: op, lane: uint8(next.Imm)}, args)
			return 2
		}
	}
	typ := inst.Type
	if typ == ssa.Void {
		typ = b.f.TypeOf(inst.Args[1])
	}
	op := b.accesses.lookUp(inst.Op, inst.Shape, typ)
	if op == 0 {
		refuse("WebAssembly has no %v of %v as %v", inst.Op, typ, inst.Shape)
	}
	b.defineAccess(v, &inst, instr{op: op}, b.argsOf(v))
	return 1
}

// selectLaneStore covers the extraction of a lane and its store, if they are next.
func (b *Backend) selectLaneStore(insts []ssa.Value) bool {
	lane, next := b.f.Inst(insts[0]), b.f.Inst(insts[1])
	if next.Op != ssa.Store || !lane.Shape.IsVector() || next.Args[1] != insts[0] || b.values[insts[0]].irUses != 1 {
		return false
	}
	op, ok := b.accesses.fused[access{ssa.Store, next.Shape, ssa.V128, ssa.Form{Op: lane.Op, Shape: lane.Shape}}]
	if ok {
		inst := *next
		b.defineAccess(ssa.None, &inst, instr{op: op, lane: uint8(lane.Imm)}, []ssa.Value{inst.Args[0], lane.Args[0]})
	}
	return ok
}

func (b *Backend) defineAccess(v ssa.Value, inst *ssa.Inst, in instr, args []ssa.Value) {
	if inst.Space().Memory() >= uint32(len(b.module.MemoryTypes)) {
		refuse("%v names memory %d, which the module lacks", inst.Op, inst.Space().Memory())
	}
	effect := ordered
	if !inst.Op.Has(ssa.Writes) && !b.module.MemoryTypes[inst.Space().Memory()].Shared {
		effect = loads
	}
	in.x, in.y = inst.Space().Memory(), inst.Imm
	if in.y <= math.MaxInt32 {
		args[0] = b.foldAddress(args[0], &in)
	}
	b.define(v, effect, args, in)
}

// foldAddress moves what it can from an address into in's offset, and returns the rest.
func (b *Backend) foldAddress(address ssa.Value, in *instr) ssa.Value {
	f, t := b.f, b.f.TypeOf(address)
	if c, ok := f.Scalar(address); ok && c <= math.MaxInt32 {
		sum := c + in.y
		if sum <= math.MaxInt32 && signedSize(int64(sum)) <= unsignedSize(sum) {
			in.y = 0
			return b.number(t, sum)
		}
		in.y = sum
		return b.number(t, 0)
	}
	noWrap := b.module.NoWrap
	if noWrap == nil {
		return address
	}
	for inst := f.Inst(address); inst.Op == ssa.Add; inst = f.Inst(address) {
		c, ok := f.Scalar(inst.Args[1])
		if !ok || c > math.MaxInt32-in.y || !noWrap(f, inst.Args[0]) {
			break
		}
		address, in.y = inst.Args[0], in.y+c
	}
	if symbol, addend, ok := b.symbolPlus(address, int64(in.y)); ok && noWrap(f, address) {
		*in = in.at(symbol, addend)
		return b.number(t, 0)
	}
	return address
}
