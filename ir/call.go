package ir

import (
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// A stackMap is a call of Builder.StackMap that waits for the call which it describes.
type stackMap struct {
	id     uint64
	values []Value
}

// StackMap attaches an id and some values to the next call, which must be in the current block.
// They appear in that call's record in the stack maps of a native object, where a garbage collector
// or a debugger can find them. Values of type [Ref] are kept alive across the call. The others
// become the record's extra values.
//
// The stack maps list the live references of every call, with or without StackMap. In WebAssembly it
// does nothing. The format is in docs/reference/stackmaps.md.
func (b *Builder) StackMap(id uint64, values ...Value) {
	if _, ok := b.operands("StackMap", values...); ok && b.noPendingStackMap("StackMap") {
		b.stackMap = &stackMap{id, slices.Clone(values)}
	}
}

// emitStackMap appends the pending StackMap, if there is one. The call must come next.
func (b *Builder) emitStackMap() {
	if pending := b.stackMap; pending != nil {
		b.stackMap = nil
		b.emit("StackMap", ssa.Inst{Op: ssa.StackMap, Imm: pending.id}, pending.values...)
	}
}

// finishCall appends a call's results and the edge to its handler. It returns one Value for each
// type even after a misuse, so that the caller can index them.
func (b *Builder) finishCall(call Value, types []ssa.Type) []Value {
	results := make([]Value, len(types))
	if call.builder != nil {
		for i, t := range types {
			results[i] = Value{b, b.code.Result(call.id, i, t)}
		}
		b.catchFromCall()
	}
	return results
}

// Call calls a function, and returns one Value for each of its results.
func (b *Builder) Call(callee Func, args ...Value) []Value {
	b.emitStackMap()
	call := b.emitWithSymbol("Call", callee.symbol, ssa.Inst{Op: ssa.Call}, args...)
	return b.finishCall(call, callee.core().Signature.Results)
}

// CallPointer calls a function through a pointer, such as one from [Builder.Address]. The function's
// parameters must have the types of args, and its results the given types. In WebAssembly, the call
// traps if they do not.
func (b *Builder) CallPointer(callee Value, results []Type, args ...Value) []Value {
	for _, t := range results {
		if b.ok("CallPointer") && !typing.Passed.Has(t.core()) {
			b.fail("CallPointer", "a result cannot have the type %v", t)
		}
	}
	b.emitStackMap()
	call := b.emit("CallPointer", ssa.Inst{Op: ssa.CallAddress}, withLast(args, callee)...)
	return b.finishCall(call, coreTypes(results))
}

// TailCall ends the current block with a call whose results become those of this function. The
// callee replaces this function on the stack, so the memory from [Builder.StackSlot] and
// [Builder.StackAlloc] is freed before it runs.
func (b *Builder) TailCall(callee Func, args ...Value) {
	if b.noPendingStackMap("TailCall") {
		b.emitWithSymbol("TailCall", callee.symbol, ssa.Inst{Op: ssa.ReturnCall}, args...)
	}
}

// TailCallPointer is like [Builder.TailCall], but calls through a pointer to a function.
func (b *Builder) TailCallPointer(callee Value, args ...Value) {
	b.terminate("TailCallPointer", ssa.Inst{Op: ssa.ReturnCallAddress}, nil, withLast(args, callee)...)
}

// withLast appends to a copy of list, which belongs to the user.
func withLast[T any](list []T, last T) []T { return append(slices.Clip(list), last) }
