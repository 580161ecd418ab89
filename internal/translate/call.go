package translate

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/wasm"
)

var callOps = [...]ir.Op{
	wasm.OpCall:               ir.Call,
	wasm.OpCallIndirect:       ir.CallIndirect,
	wasm.OpCallRef:            ir.CallRef,
	wasm.OpReturnCall:         ir.ReturnCall,
	wasm.OpReturnCallIndirect: ir.ReturnCallIndirect,
	wasm.OpReturnCallRef:      ir.ReturnCallRef,
}

func (t *Translator) call(in *wasm.Instr) {
	inst := ir.Inst{Op: callOps[in.Op], Aux: ir.IndexAux(in.X)}
	if inst.Op == ir.Call && t.inline(in.X) {
		return
	}
	typeIndex, callees := in.X, 1
	switch inst.Op {
	case ir.Call, ir.ReturnCall:
		typeIndex, callees = t.module.FuncTypes[in.X], 0
	case ir.CallIndirect, ir.ReturnCallIndirect:
		inst.Imm = uint64(in.Y)
	}
	signature := &t.module.Types[typeIndex].Func
	t.pass(len(signature.Params) + len(signature.Results))
	args := t.popN(len(signature.Params) + callees)
	if inst.Op.Has(ir.Terminator) {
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
