package tamarack

import (
	"errors"
	"fmt"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// Errors to test for with [errors.Is].
var (
	// ErrBusy is the error of a call into a store that another call is using.
	ErrBusy = store.ErrBusy
	// ErrClosed is the error of using what is closed, and of a guest that Close stopped.
	ErrClosed = store.ErrClosed
	// ErrReturned is the error of reaching for a guest through a [Caller] whose host function has returned.
	ErrReturned = store.ErrReturned
	// ErrOutOfMemory says that an instance, a memory or a table cannot be made or grown.
	ErrOutOfMemory = vmem.ErrExhausted
	// ErrNoExport says that an instance has no export of a given name and kind.
	ErrNoExport = errors.New("no such export")
)

// A ComplexityError reports code that would take more than [Config.CompileMemory] to compile,
// or time out of all proportion to its size. Its fields are the index of the Func, or -1 for
// the module's declarations; the Reason, which is what it has too many of; and the limit on
// Memory, or 0 if time is the cause. It is the error of [Engine.Compile] or, with [Config.Lazy]
// or the interpreter, is wrapped by that of the call that needs the function.
type ComplexityError = budget.Error

// A TrapCode is the reason for a trap. It is an error, which [errors.Is] finds in
// a [Trap], and which a host function may return to trap.
type TrapCode = trap.Code

// The reasons for a trap.
const (
	TrapUnreachable          TrapCode = trap.Unreachable
	TrapMemoryOutOfBounds    TrapCode = trap.MemoryOutOfBounds
	TrapTableOutOfBounds     TrapCode = trap.TableOutOfBounds
	TrapArrayOutOfBounds     TrapCode = trap.ArrayOutOfBounds
	TrapUndefinedElement     TrapCode = trap.UndefinedElement
	TrapUninitializedElement TrapCode = trap.UninitializedElement
	TrapIndirectCallType     TrapCode = trap.IndirectCallType
	TrapDivideByZero         TrapCode = trap.DivideByZero
	TrapIntegerOverflow      TrapCode = trap.IntegerOverflow
	TrapInvalidConversion    TrapCode = trap.InvalidConversion
	TrapStackExhausted       TrapCode = trap.StackExhausted
	TrapHeapExhausted        TrapCode = trap.HeapExhausted
	TrapNullReference        TrapCode = trap.NullReference
	TrapNullFunction         TrapCode = trap.NullFunction
	TrapNullStruct           TrapCode = trap.NullStruct
	TrapNullArray            TrapCode = trap.NullArray
	TrapNullI31              TrapCode = trap.NullI31
	TrapNullException        TrapCode = trap.NullException
	TrapCastFailure          TrapCode = trap.CastFailure
	TrapUnalignedAtomic      TrapCode = trap.UnalignedAtomic
	TrapUnsharedWait         TrapCode = trap.UnsharedWait
	TrapOutOfFuel            TrapCode = trap.OutOfFuel
)

// A Trap reports an operation that WebAssembly does not allow. It ends the call,
// and leaves the store usable.
type Trap struct {
	Code  TrapCode
	Stack Stack

	cause error // wraps Code, with more detail
}

// Error returns the reason, and on further lines the stack.
func (t *Trap) Error() string { return "trap: " + t.Unwrap().Error() + t.Stack.suffix() }

func (t *Trap) Unwrap() error {
	if t.cause != nil {
		return t.cause
	}
	return t.Code
}

// A StopError reports a guest that Go ended. Err is the error of a host function
// or of the call's context, or [ErrClosed].
type StopError struct {
	Err   error
	Stack Stack
}

// Error returns Err's message, and on further lines the stack.
func (e *StopError) Error() string { return e.Err.Error() + e.Stack.suffix() }

func (e *StopError) Unwrap() error { return e.Err }

// An ExitError reports a guest that has asked to end. A host function returns
// one to end the call, whose error it then is.
type ExitError struct {
	Code uint32
}

func (e *ExitError) Error() string { return fmt.Sprintf("exit status %d", e.Code) }

// publicError converts an error from inside a store. It is small enough to be inlined.
func publicError(err error) error {
	if err == nil {
		return nil
	}
	return convertError(err)
}

func convertError(err error) error {
	switch err := err.(type) {
	case trap.Code:
		return &Trap{Code: err}
	case *store.Trap:
		return &Trap{Code: err.Code, Stack: Stack{}.with(err.Frames)}
	case *store.Exception:
		return &Exception{err}
	case *store.Stopped:
		return stopError(err.Err, err.Frames)
	}
	return err
}

// stopError joins the stack of a nested call to that of the call that made it.
func stopError(err error, frames []store.Frame) error {
	switch err := err.(type) {
	case *ExitError, *Exception:
		return err
	case *Trap:
		return &Trap{err.Code, err.Stack.with(frames), err.cause}
	case *StopError:
		return &StopError{err.Err, err.Stack.with(frames)}
	}
	if _, nested := errors.AsType[*Trap](err); !nested {
		if code, ok := errors.AsType[trap.Code](err); ok {
			return &Trap{code, Stack{}.with(frames), err}
		}
	}
	return &StopError{err, Stack{}.with(frames)}
}
