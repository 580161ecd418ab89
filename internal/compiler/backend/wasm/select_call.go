package wasm

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

var callOps = [ssa.NumOps]wasm.Op{
	ssa.Call:               wasm.OpCall,
	ssa.CallIndirect:       wasm.OpCallIndirect,
	ssa.CallRef:            wasm.OpCallRef,
	ssa.ReturnCall:         wasm.OpReturnCall,
	ssa.ReturnCallIndirect: wasm.OpReturnCallIndirect,
	ssa.ReturnCallRef:      wasm.OpReturnCallRef,
}

// selectCall covers a call, its results and its Invoke.
func (b *Backend) selectCall(insts []ssa.Value) int {
	inst := *b.f.Inst(insts[0])
	if callOps[inst.Op] == 0 {
		refuse("WebAssembly has no instruction for %v", inst.Op)
	}
	call, args := instr{op: callOps[inst.Op], x: inst.Index(), y: inst.Imm}, b.argsOf(insts[0])
	if inst.Op.Has(ssa.Terminator) {
		b.define(ssa.None, writesGlobal, args, call)
		return 1
	}
	n := 1
	for b.f.Inst(insts[n]).Op == ssa.Result {
		n++
	}
	results := insts[1:n]
	b.snippet = append(b.snippet[:0], call)
	b.takeResults(len(b.module.callee(&inst).Results), results)
	switch {
	case b.f.Inst(insts[n]).Op == ssa.Invoke:
		b.selectInvoke(args)
		n++
	case len(results) == 1 && len(b.snippet) == 2:
		b.define(results[0], writesGlobal, args, call)
	default:
		b.define(ssa.None, writesGlobal, args, b.snippet...)
	}
	return n
}

// takeResults adds to the snippet what moves n results from the stack to those
// of the given values whose Imm says which it is, in order.
func (b *Backend) takeResults(n int, results []ssa.Value) {
	for i := n - 1; i >= 0; i-- {
		in := instr{op: wasm.OpDrop}
		if last := len(results) - 1; last >= 0 && b.f.Inst(results[last]).Imm == uint64(i) {
			in, results = set(results[last]), results[:last]
		}
		b.snippet = append(b.snippet, in)
	}
}
