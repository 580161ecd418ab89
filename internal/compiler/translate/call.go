package translate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

var callOps = [...]ssa.Op{
	wasm.OpCall:               ssa.Call,
	wasm.OpCallIndirect:       ssa.CallIndirect,
	wasm.OpCallRef:            ssa.CallRef,
	wasm.OpReturnCall:         ssa.ReturnCall,
	wasm.OpReturnCallIndirect: ssa.ReturnCallIndirect,
	wasm.OpReturnCallRef:      ssa.ReturnCallRef,
}

// call translates every kind of call and tail call.
func (t *Translator) call(in *wasm.Instr) {
	inst := ssa.Inst{Op: callOps[in.Op], Aux: ssa.IndexAux(in.X)}
	if inst.Op == ssa.Call && t.worthInlining(in.X) {
		t.inline(in.X)
		return
	}
	typeIndex := in.X
	calleeOperands := 1 // a table index or a reference follows the arguments
	switch inst.Op {
	case ssa.Call, ssa.ReturnCall:
		typeIndex = t.module.FuncTypes[in.X]
		calleeOperands = 0
	case ssa.CallIndirect, ssa.ReturnCallIndirect:
		inst.Imm = uint64(in.Y)
	}
	signature := &t.module.Types[typeIndex].Func
	t.budgetOperands(len(signature.Params) + len(signature.Results))
	args := t.popN(len(signature.Params) + calleeOperands)
	if inst.Op.Has(ssa.Terminator) {
		if t.isListened() {
			t.report(ssa.EventTailCall, nil)
		}
		t.End(inst, args...)
		return
	}
	call := t.EmitList(inst, args...)
	for i, typ := range signature.Results {
		t.push(t.Result(call, i, t.typeOf(typ)))
	}
	t.catchFromCall()
	t.afterCall(inst)
}
