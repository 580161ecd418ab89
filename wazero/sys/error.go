// Package sys holds what stands between a guest and the system: exit codes, clocks and file status.
package sys

import (
	"context"
	"fmt"
)

// The exit codes of a module that was closed because a context was done.
const (
	// ExitCodeContextCanceled stands for [context.Canceled].
	ExitCodeContextCanceled uint32 = 0xffffffff
	// ExitCodeDeadlineExceeded stands for [context.DeadlineExceeded].
	ExitCodeDeadlineExceeded uint32 = 0xefffffff
)

// ExitError is the error of a call whose module is closed: the guest exited, the host closed
// it, or a context was done. The code 0 means success.
type ExitError struct {
	code uint32
}

// success is shared, so that a guest's normal end allocates nothing.
var success ExitError

// NewExitError returns the error for exitCode. A host function may panic with it to end the call.
func NewExitError(exitCode uint32) *ExitError {
	if exitCode == 0 {
		return &success
	}
	return &ExitError{exitCode}
}

// ExitCode returns the code with which the module was closed.
func (e *ExitError) ExitCode() uint32 { return e.code }

// Error names the code, or the context's error that it stands for.
func (e *ExitError) Error() string {
	if cause := e.contextError(); cause != nil {
		return "module closed with " + cause.Error()
	}
	return fmt.Sprintf("module closed with exit_code(%d)", e.code)
}

// Is makes e match an ExitError with the same code, and the context's error that the code stands for.
func (e *ExitError) Is(err error) bool {
	if other, ok := err.(*ExitError); ok {
		return other.code == e.code
	}
	return err != nil && err == e.contextError()
}

// contextError returns the context's error that the code stands for, or nil.
func (e *ExitError) contextError() error {
	switch e.code {
	case ExitCodeContextCanceled:
		return context.Canceled
	case ExitCodeDeadlineExceeded:
		return context.DeadlineExceeded
	}
	return nil
}
