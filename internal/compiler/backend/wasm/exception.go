package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Every try_table lies within the code of one operation, so the later stages know nothing of
// exceptions. Code in a scope cannot see the stack below it, so these operations take their
// operands from locals.
//
// WebAssembly can look into an exception only by catching it. So ExnIs and ExnGet throw the
// exception again, to a handler right there. To save a second throw, an ExnIs also reads the
// payload for the ExnGets that start the block which it guards.

var catchAllRef = wasm.Catch{All: true, Ref: true}

// wrapInTry replaces b.snippet with the following, in which the clauses' label 0 is block:
//
//	block
//	  try_table clauses
//	    push args
//	    the snippet
//	  end
//	  ifNotThrown
//	end
func (b *Backend) wrapInTry(block instr, args []ssa.Value, ifNotThrown instr, clauses ...wasm.Catch) {
	list := appendList(&b.catches, clauses...)
	head := []instr{block, {op: wasm.OpTryTable, x: uint32(list.first), y: uint64(len(clauses))}}
	for _, arg := range args {
		head = b.appendFetch(head, arg)
	}
	b.snippet = slices.Insert(b.snippet, 0, head...)
	b.snippet = append(b.snippet, instr{op: wasm.OpEnd}, ifNotThrown, instr{op: wasm.OpEnd})
}

// appendFetch appends code that pushes v, for an operation that cannot take it from the stack.
func (b *Backend) appendFetch(code []instr, v ssa.Value) []instr {
	info := &b.values[v]
	if info.constant {
		return append(code, b.constant(v))
	}
	madeNonNull := b.f.Inst(v).Op == ssa.Invalid && info.typ.IsRef() && !info.typ.Nullable()
	if !madeNonNull {
		return append(code, get(v))
	}
	// A local would lose the type that argsOf has just restored, so its ref.as_non_null is repeated.
	op := &b.operations[info.operation]
	code = append(code, get(b.operands[op.operands.first]))
	return append(code, part(b.snippets, op.code)...)
}

// selectInvoke wraps the call in b.snippet so that it gives what it has thrown, or else null. It
// ends the block with the condition that this is null, which leads to the first successor.
func (b *Backend) selectInvoke(args []ssa.Value) {
	handler := b.selecting.Succs[1].Block
	caught := handler.Insts[len(b.f.Phis(handler))]
	if b.f.Inst(caught).Op != ssa.Caught {
		caught = b.newValue(ssa.Ref, wasm.ExnRef)
	}
	b.wrapInTry(b.blockGiving(wasm.ExnRef), args, null(wasm.ExnRef), catchAllRef)
	b.define(caught, writesGlobal, nil, b.snippet...)
	b.define(ssa.None, ordered, []ssa.Value{caught}, instr{op: wasm.OpRefIsNull})
}

// selectException covers an ExnNew, ExnGet or ExnIs, and returns the number of instructions covered.
func (b *Backend) selectException(insts []ssa.Value) int {
	v := insts[0]
	inst := *b.f.Inst(v)
	args := b.argsOf(v)
	switch {
	case inst.Op == ssa.ExnNew:
		return b.selectExnNew(insts, inst.Index(), args)
	case b.values[v].operation != noOperation:
		return 1 // The ExnIs that guards this block has read it.
	case inst.Op == ssa.ExnGet:
		return b.selectExnGet(insts, &inst, args)
	}
	b.selectExnIs(insts, &inst, args)
	return 1
}

// selectExnNew makes an exception by throwing it. If a Throw is not next, it catches it at once.
func (b *Backend) selectExnNew(insts []ssa.Value, tag uint32, args []ssa.Value) int {
	v := insts[0]
	throw := instr{op: wasm.OpThrow, x: tag}
	if next := b.f.Inst(insts[1]); next.Op == ssa.Throw && next.Args[0] == v {
		b.define(ssa.None, ordered, args, throw)
		return 2
	}
	b.snippet = append(b.snippet[:0], throw)
	b.wrapInTry(b.blockGiving(wasm.ExnRef), args, instr{op: wasm.OpUnreachable}, catchAllRef)
	b.define(v, ordered, nil, b.snippet...)
	return 1
}

// selectExnGet covers a run of ExnGets with one throw.
func (b *Backend) selectExnGet(insts []ssa.Value, first *ssa.Inst, args []ssa.Value) int {
	payload := b.module.payload(first.Index())
	reads := b.payloadReads(first, insts)
	b.rethrow(args, payload, wasm.Catch{Tag: first.Index()})
	b.takeResults(len(payload), reads)
	b.define(ssa.None, ordered, nil, b.snippet...)
	return len(reads)
}

// selectExnIs selects this code:
//
//	block (result i32)
//	  block
//	    rethrow, and leave this block unless the tag matches
//	    take the payload
//	    i32.const 1
//	    br 1
//	  end
//	  i32.const 0
//	end
func (b *Backend) selectExnIs(insts []ssa.Value, test *ssa.Inst, args []ssa.Value) {
	v := insts[0]
	payload := b.module.payload(test.Index())
	b.rethrow(args, payload, wasm.Catch{Tag: test.Index()}, wasm.Catch{All: true, Label: 1})
	if next := b.f.Inst(insts[1]); next.Op == ssa.Branch && next.Args[0] == v {
		if guarded := b.selecting.Succs[0].Block; len(guarded.Preds) == 1 {
			b.takeResults(len(payload), b.payloadReads(test, guarded.Insts))
		}
	}
	end := instr{op: wasm.OpEnd}
	b.snippet = slices.Insert(b.snippet, 0, b.blockGiving(wasm.I32), b.blockGiving())
	b.snippet = append(b.snippet, i32Const(1), instr{op: wasm.OpBr, x: 1}, end, i32Const(0), end)
	b.define(v, ordered, nil, b.snippet...)
}

// rethrow sets b.snippet to code that throws the exception in args and catches it again. The
// first clause leaves the payload on the stack.
func (b *Backend) rethrow(args []ssa.Value, payload []wasm.ValType, clauses ...wasm.Catch) {
	b.snippet = append(b.snippet[:0], instr{op: wasm.OpThrowRef})
	b.wrapInTry(b.blockGiving(payload...), args, instr{op: wasm.OpUnreachable}, clauses...)
}

// payloadReads returns the ExnGets at the start of insts that read, in ascending order, the
// payload of the exception and tag that like names.
func (b *Backend) payloadReads(like *ssa.Inst, insts []ssa.Value) []ssa.Value {
	var nextField uint64
	for n := 0; ; n++ { // The terminator ends the loop, if nothing else does.
		inst := b.f.Inst(insts[n])
		samePayload := inst.Op == ssa.ExnGet && inst.Args == like.Args && inst.Index() == like.Index()
		if !samePayload || inst.Imm < nextField {
			return insts[:n]
		}
		nextField = inst.Imm + 1
	}
}
