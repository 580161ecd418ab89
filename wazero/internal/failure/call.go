// Package failure turns Tamarack's errors into errors with the text that wazero's users match on.
//
// What it returns never wraps a trap or an exception of Tamarack. A host function may panic with
// the error of a nested call, and Tamarack would take those for that function's own.
package failure

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/sys"
)

// A Panic is a host function's panic, as an error that ends its guest.
type Panic struct {
	Value   any
	Func    api.FunctionDefinition // the host function, or nil
	GoStack []byte                 // where it panicked, if Value is a runtime.Error
}

func (p *Panic) Error() string { return fmt.Sprint(p.Value) }

// Recovered returns the Panic for what recover gave. Call it in the deferred function, while the
// frames that panicked are still on the stack.
func Recovered(value any, f api.FunctionDefinition) *Panic {
	p := &Panic{Value: value, Func: f}
	if _, isFault := value.(runtime.Error); isFault {
		p.GoStack = debug.Stack()
	}
	return p
}

// OfCall converts the error of a call into a guest. With debugInfo its trace has lines from DWARF.
// An exit comes out as a bare *sys.ExitError. Nil, and errors that are not a guest's, stay as they are.
func OfCall(err error, debugInfo bool) error {
	switch err := err.(type) {
	case *tamarack.Trap:
		if err.Code == tamarack.TrapStackExhausted {
			return Trap(err.Code) // wazero gives it no trace
		}
		return traced(&Panic{Value: Trap(err.Code)}, err.Stack, debugInfo)
	case *tamarack.Exception:
		return fmt.Errorf("wasm error: %w", errUncaught)
	case *tamarack.ExitError:
		return sys.NewExitError(err.Code)
	case *tamarack.StopError:
		return traced(asPanic(err.Err), err.Stack, debugInfo)
	case *tamarack.PanicError:
		p := &Panic{Value: err.Value}
		if _, isFault := err.Value.(runtime.Error); isFault {
			p.GoStack = err.GoStack
		}
		return traced(p, err.Stack, debugInfo)
	case *Panic:
		return traced(err, nil, debugInfo)
	}
	return err
}

// asPanic treats any error that ends a guest as a panic with it, the only way that wazero has.
func asPanic(err error) *Panic {
	if p, ok := err.(*Panic); ok {
		return p
	}
	return &Panic{Value: err}
}

// traced returns the error for a panic under the guest's frames in stack.
func traced(p *Panic, stack tamarack.Stack, debugInfo bool) error {
	if exit, ok := p.Value.(*sys.ExitError); ok {
		return exit
	}
	return &tracedError{p, stack, debugInfo}
}

// A tracedError makes its text only on demand, since that can take reading DWARF.
type tracedError struct {
	cause     *Panic
	stack     tamarack.Stack
	debugInfo bool
}

func (e *tracedError) Error() string {
	p := e.cause
	text := trace(p.Func, e.stack, e.debugInfo)
	if p.GoStack != nil {
		text += "\n\nGo runtime stack trace:\n" + string(p.GoStack)
	}
	if _, isTrap := p.Value.(*trapError); isTrap {
		return fmt.Sprintf("wasm error: %v\n%s", p.Value, text)
	}
	return fmt.Sprintf("%v (recovered by wazero)\n%s", p.Value, text)
}

func (e *tracedError) Unwrap() error {
	err, _ := e.cause.Value.(error)
	return err
}
