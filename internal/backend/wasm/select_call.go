package wasm

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/wasm"
)

var callOps = [ir.NumOps]wasm.Op{
	ir.Call:               wasm.OpCall,
	ir.CallIndirect:       wasm.OpCallIndirect,
	ir.CallRef:            wasm.OpCallRef,
	ir.ReturnCall:         wasm.OpReturnCall,
	ir.ReturnCallIndirect: wasm.OpReturnCallIndirect,
	ir.ReturnCallRef:      wasm.OpReturnCallRef,
}

// selectCall covers a call, its results and its Invoke.
func (b *Backend) selectCall(insts []ir.Value) int {
	inst := *b.f.Inst(insts[0])
	if callOps[inst.Op] == 0 {
		refuse("WebAssembly has no instruction for %v", inst.Op)
	}
	call, args := instr{op: callOps[inst.Op], x: inst.Index(), y: inst.Imm}, b.argsOf(insts[0])
	if inst.Op.Has(ir.Terminator) {
		b.define(ir.None, writesGlobal, args, call)
		return 1
	}
	n := 1
	for b.f.Inst(insts[n]).Op == ir.Result {
		n++
	}
	results := insts[1:n]
	b.snippet = append(b.snippet[:0], call)
	b.takeResults(len(b.module.callee(&inst).Results), results)
	switch {
	case b.f.Inst(insts[n]).Op == ir.Invoke:
		b.selectInvoke(args)
		n++
	case len(results) == 1 && len(b.snippet) == 2:
		b.define(results[0], writesGlobal, args, call)
	default:
		b.define(ir.None, writesGlobal, args, b.snippet...)
	}
	return n
}

// takeResults adds to the snippet what moves n results from the stack to those
// of the given values whose Imm says which it is, in order.
func (b *Backend) takeResults(n int, results []ir.Value) {
	for i := n - 1; i >= 0; i-- {
		in := instr{op: wasm.OpDrop}
		if last := len(results) - 1; last >= 0 && b.f.Inst(results[last]).Imm == uint64(i) {
			in, results = set(results[last]), results[:last]
		}
		b.snippet = append(b.snippet, in)
	}
}
