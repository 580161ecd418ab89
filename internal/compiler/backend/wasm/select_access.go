package wasm

import (
	"math"
	"sync"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An access is what a memory instruction does, in the terms of the IR. Unlike an ssa.WasmAccess,
// it also has the type of a stored value, which tells i32.store8 from i64.store8.
type access struct {
	op     ssa.Op
	shape  ssa.Type // in memory
	typ    ssa.Type // of the value that is loaded or stored
	vector ssa.Form // what is done to that value as well, if anything
}

// An accessTable maps memory instructions to accesses, and back.
type accessTable struct {
	of    [wasm.NumOps]access
	plain [ssa.NumOps]*[ssa.NumTypes][ssa.NumTypes]wasm.Op // by operation, shape and type
	fused map[access]wasm.Op                               // those with a vector operation
}

var accesses = sync.OnceValue(func() *accessTable {
	t := &accessTable{fused: map[access]wasm.Op{}}
	for i, spelling := range ssa.WasmAccesses() {
		if spelling.Op == ssa.Invalid {
			continue
		}
		op := wasm.Op(i)
		a := access{op: spelling.Op, shape: spelling.Shape, typ: spelling.Result, vector: spelling.Vector}
		if a.typ == ssa.Void {
			a.typ = ssa.TypeOf(op.Info().Params[1], nil)
		}
		t.of[op] = a
		if a.vector.Op != ssa.Invalid {
			t.fused[a] = op
			continue
		}
		if t.plain[a.op] == nil {
			t.plain[a.op] = new([ssa.NumTypes][ssa.NumTypes]wasm.Op)
		}
		t.plain[a.op][a.shape][a.typ] = op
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
	case typ == ssa.V128 && shape == ssa.F32:
		shape = ssa.I32
	case typ == ssa.V128 && shape == ssa.F64:
		shape = ssa.I64
	}
	return t.plain[op][shape][typ]
}

// selectAccess covers a memory access, and returns the number of instructions covered.
func (b *Backend) selectAccess(insts []ssa.Value) int {
	if fused := b.selectVectorLoad(insts); fused {
		return 2
	}
	v := insts[0]
	inst := *b.f.Inst(v)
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

// selectVectorLoad covers a load together with the next instruction, if that is its only user
// and one vector load does both. It reports whether it did.
func (b *Backend) selectVectorLoad(insts []ssa.Value) bool {
	v := insts[0]
	load := *b.f.Inst(v)
	next := b.f.Inst(insts[1])
	makesVector := next.Type == ssa.V128 && next.Op.Has(ssa.Regular)
	if load.Op != ssa.Load || !makesVector {
		return false
	}
	arity := next.Op.Info().Arity
	if next.Args[arity-1] != v || b.values[v].irUses != 1 {
		return false
	}
	both := access{op: ssa.Load, shape: load.Shape, typ: load.Type, vector: ssa.Form{Op: next.Op, Shape: next.Shape}}
	op, exists := b.accesses.fused[both]
	if !exists {
		return false
	}
	// Only the load of a lane has a second operand, which is the vector.
	args := []ssa.Value{load.Args[0], next.Args[0]}
	b.defineAccess(insts[1], &load, instr{op: op, lane: uint8(next.Imm)}, args[:arity])
	return true
}

// selectLaneStore covers the extraction of a lane together with the next instruction, if that
// stores it and is its only user. It reports whether it did.
func (b *Backend) selectLaneStore(insts []ssa.Value) bool {
	v := insts[0]
	extract := b.f.Inst(v)
	next := b.f.Inst(insts[1])
	isStored := next.Op == ssa.Store && next.Args[1] == v
	if !isStored || !extract.Shape.IsVector() || b.values[v].irUses != 1 {
		return false
	}
	store := *next
	both := access{op: ssa.Store, shape: store.Shape, typ: ssa.V128, vector: ssa.Form{Op: extract.Op, Shape: extract.Shape}}
	op, exists := b.accesses.fused[both]
	if !exists {
		return false
	}
	args := []ssa.Value{store.Args[0], extract.Args[0]}
	b.defineAccess(ssa.None, &store, instr{op: op, lane: uint8(extract.Imm)}, args)
	return true
}

// defineAccess gives in the memory and the offset of inst, and defines v with it. The first of
// args is the address.
func (b *Backend) defineAccess(v ssa.Value, inst *ssa.Inst, in instr, args []ssa.Value) {
	memory := inst.Space().Memory()
	if memory >= uint32(len(b.module.MemoryTypes)) {
		refuse("%v names memory %d, which the module lacks", inst.Op, memory)
	}
	// Another thread could tell if loads from a shared memory passed each other.
	effect := ordered
	if !inst.Op.Has(ssa.Writes) && !b.module.MemoryTypes[memory].Shared {
		effect = loads
	}
	in.x = memory
	in.y = inst.Imm
	if in.y <= math.MaxInt32 {
		args[0] = b.foldAddress(args[0], &in)
	}
	b.define(v, effect, args, in)
}

// foldAddress divides the sum of an address and in's offset between the two in the shortest way,
// and returns the new address.
func (b *Backend) foldAddress(address ssa.Value, in *instr) ssa.Value {
	f := b.f
	t := f.TypeOf(address)
	if c, ok := f.Scalar(address); ok && c <= math.MaxInt32 {
		// A constant is a signed LEB128 and an offset an unsigned one, which is sometimes shorter.
		sum := c + in.y
		if sum <= math.MaxInt32 && signedSize(int64(sum)) <= unsignedSize(sum) {
			in.y = 0
			return b.number(t, sum)
		}
		in.y = sum
		return b.number(t, 0)
	}
	// An addition wraps and an offset does not, so anything more needs the module's word.
	noWrap := b.module.NoWrap
	if noWrap == nil {
		return address
	}
	for inst := f.Inst(address); inst.Op == ssa.Add; inst = f.Inst(address) {
		c, isConstant := f.Scalar(inst.Args[1])
		fits := isConstant && c <= math.MaxInt32-in.y
		if !fits || !noWrap(f, inst.Args[0]) {
			break
		}
		address = inst.Args[0]
		in.y += c
	}
	if symbol, addend, ok := b.symbolPlus(address, int64(in.y)); ok && noWrap(f, address) {
		*in = in.withSymbol(symbol, addend)
		return b.number(t, 0)
	}
	return address
}
