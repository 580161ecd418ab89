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
	module   *definition.Module
	runtime  Runtime
	targets  []target // by function
	listened []uint32 // the indices of the functions that have a listener

	// One error often ends many calls, and takes long to convert.
	lastFailure atomic.Pointer[conversion]
}

// A target is a function with its listener, which may be nil.
type target struct {
	owner      *definition.Module
	definition api.FunctionDefinition
	listener   experimental.FunctionListener
}

func (t *target) isHost() bool { return t.owner.Guest() == nil }

type conversion struct{ from, to error }

// New asks the factory for a listener for each function that the module defines. It returns
// nil if the factory is nil, or makes no listener.
func New(module *definition.Module, factory experimental.FunctionListenerFactory, runtime Runtime) *Set {
	if factory == nil {
		return nil
	}
	s := &Set{module: module, runtime: runtime, targets: make([]target, module.NumFuncs())}
	for function := uint32(module.NumImportedFuncs()); function < uint32(module.NumFuncs()); function++ {
		t := &s.targets[function]
		t.owner = module
		t.definition = module.Func(function)
		t.listener = factory.NewFunctionListener(t.definition)
		if t.listener != nil {
			s.listened = append(s.listened, function)
		}
	}
	if s.listened == nil {
		return nil
	}
	return s
}

// A call is one of a listened function, as its listener is to see it.
type call struct {
	*target
	ctx    context.Context
	module api.Module
	caller *tamarack.Caller
}

func (s *Set) callOf(c *tamarack.Caller, function uint32) call {
	ctx, module := s.runtime.Caller(c)
	return call{target: &s.targets[function], ctx: ctx, module: module, caller: c}
}

// before and after turn the listener's panic into an error that ends the guest.
func (c *call) before(args []uint64) (err error) {
	hasReturned := false
	defer func() {
		if !hasReturned {
			err = c.recovered(recover())
		}
	}()
	stack := newStack(c.caller, c.target)
	c.listener.Before(c.ctx, c.module, c.definition, args, stack)
	stack.recycle()
	hasReturned = true
	return nil
}

func (c *call) after(results []uint64) (err error) {
	hasReturned := false
	defer func() {
		if !hasReturned {
			err = c.recovered(recover())
		}
	}()
	c.listener.After(c.ctx, c.module, c.definition, results)
	hasReturned = true
	return nil
}

func (t *target) recovered(value any) error {
	if t.isHost() {
		return failure.Recovered(value, t.definition)
	}
	return failure.Recovered(value, nil) // A guest's function is among the frames of the trace already.
}

// abort lets a panic through to whoever has called the guest, since that call has an error already.
func (c *call) abort(err error) { c.listener.Abort(c.ctx, c.module, c.definition, err) }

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
