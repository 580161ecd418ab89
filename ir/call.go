package ir

import (
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

type annotation struct {
	id     uint64
	values []Value
}

// StackMap gives the next call in this block a record with an id in the stack maps
// of a native object. The values of type Ref stay alive across the call; the others
// are the record's extra values. Every call has its live references listed, with or
// without this. In wasm it does nothing. See docs/reference/stackmaps.md.
func (b *Builder) StackMap(id uint64, values ...Value) {
	if _, ok := b.operands("StackMap", values...); ok && b.isUnannotated("StackMap") {
		b.annotation = &annotation{id, append([]Value(nil), values...)}
	}
}

func (b *Builder) isUnannotated(method string) bool {
	if b.ok(method) && b.annotation != nil {
		b.fail(method, "a StackMap still waits for its call")
	}
	return b.ok(method)
}

func (b *Builder) annotate() {
	if a := b.annotation; a != nil {
		b.annotation = nil
		b.emit("StackMap", ssa.Inst{Op: ssa.StackMap, Imm: a.id}, a.values...)
	}
}

// results completes a call. They are as many as the types, even after a misuse.
func (b *Builder) results(call Value, types []ssa.Type) []Value {
	results := make([]Value, len(types))
	if call.builder != nil {
		for i, t := range types {
			results[i] = Value{b, b.code.Result(call.id, i, t)}
		}
		b.catchFromCall()
	}
	return results
}

// Call calls a function, and returns as many values as that has results.
func (b *Builder) Call(callee Func, args ...Value) []Value {
	b.annotate()
	return b.results(b.emitWith("Call", callee.symbol, ssa.Inst{Op: ssa.Call}, args...), callee.core().Signature.Results)
}

// CallPointer calls the function whose [Builder.Address] is callee. That must take
// the types of args and give those of results: wasm traps if it does not.
func (b *Builder) CallPointer(callee Value, results []Type, args ...Value) []Value {
	for _, t := range results {
		if b.ok("CallPointer") && !typing.Passed.Has(t.core()) {
			b.fail("CallPointer", "a result cannot have the type %v", t)
		}
	}
	b.annotate()
	return b.results(b.emit("CallPointer", ssa.Inst{Op: ssa.CallAddress}, withLast(args, callee)...), coreTypes(results))
}

// TailCall ends the function with a call that takes its place on the stack. The
// function's stack memory is gone by then.
func (b *Builder) TailCall(callee Func, args ...Value) {
	if b.isUnannotated("TailCall") {
		b.emitWith("TailCall", callee.symbol, ssa.Inst{Op: ssa.ReturnCall}, args...)
	}
}

// TailCallPointer is [Builder.TailCall] through a pointer.
func (b *Builder) TailCallPointer(callee Value, args ...Value) {
	b.end("TailCallPointer", ssa.Inst{Op: ssa.ReturnCallAddress}, nil, withLast(args, callee)...)
}

func withLast(values []Value, last Value) []Value {
	return append(values[:len(values):len(values)], last)
}
