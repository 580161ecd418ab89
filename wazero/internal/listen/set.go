// Package listen runs the FunctionListeners of package experimental: those of a guest's functions
// by way of a tamarack.Listener, and those of host functions around their calls.
package listen

import (
	"context"
	"sync/atomic"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/internal/definition"
	"github.com/tetratelabs/wazero/internal/failure"
)

// A Runtime gives listeners their view of a call.
type Runtime interface {
	// Caller returns the context of the call, and the module of c's instance.
	Caller(c *tamarack.Caller) (context.Context, api.Module)
	// Failure returns the error with which the API reports that err has ended the call.
	Failure(c *tamarack.Caller, err error) error
}

// A Set has the listeners of one compiled module's functions. It is safe for concurrent use.
type Set struct {
	module    *definition.Module
	runtime   Runtime
	listeners []experimental.FunctionListener // by function; nil for one that has none
	listened  []uint32                        // the indices of the others

	// One error often ends many calls, and takes long to convert.
	lastFailure atomic.Pointer[conversion]
}

type conversion struct{ from, to error }

// New asks the factory for a listener for each function that the module defines. It returns
// nil if the factory is nil, or makes no listener.
func New(module *definition.Module, factory experimental.FunctionListenerFactory, runtime Runtime) *Set {
	if factory == nil {
		return nil
	}
	s := &Set{module: module, runtime: runtime, listeners: make([]experimental.FunctionListener, module.NumFuncs())}
	for function := uint32(module.NumImportedFuncs()); function < uint32(module.NumFuncs()); function++ {
		s.listeners[function] = factory.NewFunctionListener(module.Func(function))
		if s.listeners[function] != nil {
			s.listened = append(s.listened, function)
		}
	}
	if s.listened == nil {
		return nil
	}
	return s
}

func (s *Set) before(c *tamarack.Caller, function uint32, args []uint64) (err error) {
	defer s.recoverInto(&err, function)
	ctx, module := s.runtime.Caller(c)
	stack := newStack(c, s.module, function)
	s.listeners[function].Before(ctx, module, s.module.Func(function), args, stack)
	stack.recycle()
	return nil
}

func (s *Set) after(c *tamarack.Caller, function uint32, results []uint64) (err error) {
	defer s.recoverInto(&err, function)
	ctx, module := s.runtime.Caller(c)
	s.listeners[function].After(ctx, module, s.module.Func(function), results)
	return nil
}

// recoverInto must be deferred. It turns the panic of a function's listener into an error that ends the guest.
func (s *Set) recoverInto(err *error, function uint32) {
	value := recover()
	if value == nil {
		return
	}
	var host api.FunctionDefinition // A guest's function is among the frames of the trace already.
	if s.module.Guest() == nil {
		host = s.module.Func(function)
	}
	*err = failure.Recovered(value, host)
}

// abort lets a panic through to whoever has called the guest, since that call has an error already.
func (s *Set) abort(c *tamarack.Caller, function uint32, err error) {
	ctx, module := s.runtime.Caller(c)
	s.listeners[function].Abort(ctx, module, s.module.Func(function), err)
}

// slots returns how many slots values of the given types take.
func slots(types []api.ValueType) int {
	n := len(types)
	for _, t := range types {
		if t == definition.V128 {
			n++
		}
	}
	return n
}
