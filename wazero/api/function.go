package api

import (
	"context"

	"github.com/tetratelabs/wazero/internal/sealed"
)

// Function is a function of a [Module] that the host can call. One Function serves one
// call at a time: for another, ask the module again.
type Function interface {
	// Definition describes the function, as the module that defines it sees it.
	Definition() FunctionDefinition

	// Call runs the function and returns its results. Values are encoded as [ValueType] says.
	//
	// It fails if the number of parameters is wrong, if the guest traps or if a host function
	// panics. If the module is closed, before or during the call, the error is a *sys.ExitError.
	Call(ctx context.Context, params ...uint64) ([]uint64, error)

	// CallWithStack is Call without its allocation. It reads the parameters from the start of
	// stack and writes the results there, so stack must have room for whichever are more.
	CallWithStack(ctx context.Context, stack []uint64) error

	sealed.Interface
}

// GoFunction is a host function that works on encoded values.
type GoFunction interface {
	// Call reads the parameters from the start of stack and writes the results there. The
	// stack has room for whichever are more, and is valid only until Call returns.
	Call(ctx context.Context, stack []uint64)
}

// GoFunc makes a [GoFunction] of a func.
type GoFunc func(ctx context.Context, stack []uint64)

// Call calls f.
func (f GoFunc) Call(ctx context.Context, stack []uint64) { f(ctx, stack) }

// GoModuleFunction is like [GoFunction], for a host function that needs its caller's memory or exports.
type GoModuleFunction interface {
	// Call is like that of [GoFunction]. The caller is mod.
	Call(ctx context.Context, mod Module, stack []uint64)
}

// GoModuleFunc makes a [GoModuleFunction] of a func.
type GoModuleFunc func(ctx context.Context, mod Module, stack []uint64)

// Call calls f.
func (f GoModuleFunc) Call(ctx context.Context, mod Module, stack []uint64) { f(ctx, mod, stack) }
