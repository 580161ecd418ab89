package translate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// access translates a load, a store or an atomic instruction. A vector instruction that
// splats, extends or accesses one lane becomes a plain access and an operation on the vector:
// before a store, or after a load.
func (t *Translator) access(in *wasm.Instr, a *ssa.WasmAccess) {
	inst := ssa.Inst{Op: a.Op, Type: a.Result, Shape: a.Shape, Aux: ssa.SpaceAux(ssa.MemorySpace(in.X)), Imm: in.Value}
	onVector := ssa.Inst{Op: a.Vector.Op, Type: ssa.V128, Shape: a.Vector.Shape}
	switch a.Vector.Op {
	case ssa.ReplaceLane:
		onVector.Args[0] = t.pop()
		onVector.Imm = uint64(in.Lane)
	case ssa.ExtractLane, ssa.ExtractLaneU:
		onVector.Args[0] = t.pop()
		onVector.Imm = uint64(in.Lane)
		onVector.Type = a.LaneScalar()
		t.push(t.Emit(onVector))
	}
	for i := int(a.Op.Info().Arity) - 1; i >= 0; i-- {
		inst.Args[i] = t.pop()
	}
	v := t.Emit(inst)
	if a.Result == ssa.Void {
		return
	}
	if a.Vector.Op != ssa.Invalid {
		lastOperand := a.Vector.Op.Info().Arity - 1
		onVector.Args[lastOperand] = v
		v = t.Emit(onVector)
	}
	t.push(v)
}
