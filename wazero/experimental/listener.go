package experimental

import (
	"context"
	"slices"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/ctxkey"
)

// FunctionListener watches the calls of a function. Each Before is followed by one After or
// one Abort. The slices and the iterator are valid only until the method returns.
type FunctionListener interface {
	// Before is called on entry. The first frame of stackIterator is def's own.
	Before(ctx context.Context, mod api.Module, def api.FunctionDefinition, params []uint64, stackIterator StackIterator)

	// After is called when the function returns.
	After(ctx context.Context, mod api.Module, def api.FunctionDefinition, results []uint64)

	// Abort is called when err, such as a trap, a panic or an exit, ends the function.
	Abort(ctx context.Context, mod api.Module, def api.FunctionDefinition, err error)
}

// InternalModule is what a listener can convert its [api.Module] to, to see more than exports.
type InternalModule interface {
	api.Module

	// NumGlobal returns the number of globals, imported ones included.
	NumGlobal() int

	// Global returns the global with index i, for reading. It panics if there is none.
	Global(i int) api.Global
}

// FunctionListenerFunc makes a [FunctionListener] of a func, which serves as its Before.
type FunctionListenerFunc func(context.Context, api.Module, api.FunctionDefinition, []uint64, StackIterator)

// Before calls f.
func (f FunctionListenerFunc) Before(ctx context.Context, mod api.Module, def api.FunctionDefinition, params []uint64, stackIterator StackIterator) {
	f(ctx, mod, def, params, stackIterator)
}

// After does nothing.
func (f FunctionListenerFunc) After(context.Context, api.Module, api.FunctionDefinition, []uint64) {}

// Abort does nothing.
func (f FunctionListenerFunc) Abort(context.Context, api.Module, api.FunctionDefinition, error) {}

// FunctionListenerFactory chooses the listener for each function that a module defines.
type FunctionListenerFactory interface {
	// NewFunctionListener returns the function's listener, or nil for none. Functions may share one.
	NewFunctionListener(api.FunctionDefinition) FunctionListener
}

// FunctionListenerFactoryFunc makes a [FunctionListenerFactory] of a func.
type FunctionListenerFactoryFunc func(api.FunctionDefinition) FunctionListener

// NewFunctionListener calls f.
func (f FunctionListenerFactoryFunc) NewFunctionListener(def api.FunctionDefinition) FunctionListener {
	return f(def)
}

// WithFunctionListenerFactory returns a context that gives factory's listeners to the modules
// compiled with it.
func WithFunctionListenerFactory(ctx context.Context, factory FunctionListenerFactory) context.Context {
	return context.WithValue(ctx, ctxkey.Listeners{}, factory)
}

// BenchmarkFunctionListener calls listener's Before and After n times, as for a call of the
// function in stack[0], whose callers are the later frames. It panics if stack is empty.
func BenchmarkFunctionListener(n int, module api.Module, stack []StackFrame, listener FunctionListener) {
	if len(stack) == 0 {
		panic("cannot benchmark function listener with an empty stack")
	}
	ctx := context.Background()
	callee := stack[0]
	def := callee.Function.Definition()
	frames := iterate(slices.All(stack))
	for range n {
		frames.rewind()
		listener.Before(ctx, module, def, callee.Params, frames)
		listener.After(ctx, module, def, callee.Results)
	}
}
