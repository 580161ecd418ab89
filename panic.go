package tamarack

import (
	"fmt"
	"runtime/debug"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A PanicError is the value with which a host function's panic reaches whoever called
// the guest. The store stays usable.
type PanicError struct {
	Value   any    // what the host function panicked with
	Stack   Stack  // the guest's
	GoStack []byte // the goroutine's where it panicked, as from [debug.Stack]
}

// Error returns the value, and on further lines both stacks.
func (p *PanicError) Error() string {
	return fmt.Sprintf("panic in a host function: %v%s\n\n%s", p.Value, p.Stack.suffix(), p.GoStack)
}

// Unwrap returns Value if that is an error.
func (p *PanicError) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

// wrapPanic runs in a deferred call, so the frames that panicked are still below it.
func wrapPanic(value any, frames []store.Frame) any {
	if nested, ok := value.(*PanicError); ok {
		return &PanicError{nested.Value, nested.Stack.with(frames), nested.GoStack}
	}
	return &PanicError{value, Stack{}.with(frames), debug.Stack()}
}
