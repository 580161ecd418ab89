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

// selectCall covers a call, the Results after it and its Invoke if it has one. It returns the
// number of instructions covered.
func (b *Backend) selectCall(insts []ssa.Value) int {
	inst := *b.f.Inst(insts[0])
	if callOps[inst.Op] == 0 {
		refuse("WebAssembly has no instruction for %v", inst.Op)
	}
	call := instr{op: callOps[inst.Op], x: inst.Index(), y: inst.Imm}
	args := b.argsOf(insts[0])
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
	returned := len(b.module.callee(&inst).Results)
	b.takeResults(returned, results)
	switch {
	case b.f.Inst(insts[n]).Op == ssa.Invoke:
		b.selectInvoke(args)
		n++
	case returned == 1 && len(results) == 1: // A single result can stay on the stack.
		b.define(results[0], writesGlobal, args, call)
	default:
		b.define(ssa.None, writesGlobal, args, b.snippet...)
	}
	return n
}

// takeResults appends to b.snippet the code that pops n values. Each of results receives the
// value whose number is its Imm, and the rest are dropped. The results are in ascending order.
func (b *Backend) takeResults(n int, results []ssa.Value) {
	for i := n - 1; i >= 0; i-- {
		in := instr{op: wasm.OpDrop}
		if last := len(results) - 1; last >= 0 && b.f.Inst(results[last]).Imm == uint64(i) {
			in = set(results[last])
			results = results[:last]
		}
		b.snippet = append(b.snippet, in)
	}
}
