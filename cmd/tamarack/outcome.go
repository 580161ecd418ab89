package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/tamarack/tamarack"
)

// outcome turns the error with which a guest ended into a message and an exit status.
func outcome(in input, err error, limit time.Duration) error {
	if exit, ok := errors.AsType[*tamarack.ExitError](err); ok {
		return &failure{status: exitStatus(exit.Code)}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		timeout := &tamarack.StopError{Err: fmt.Errorf("timed out after %v", limit)}
		if stop, ok := errors.AsType[*tamarack.StopError](err); ok {
			timeout.Stack = stop.Stack
		}
		return &failure{statusTimeout, in.blameAt(timeout.Stack, timeout)}
	}
	if trap, ok := errors.AsType[*tamarack.Trap](err); ok {
		return &failure{statusTrap, in.blameAt(trap.Stack, err)}
	}
	if _, ok := errors.AsType[*tamarack.Exception](err); ok {
		return &failure{statusTrap, in.blame(err)}
	}
	return in.blame(err)
}

// exitStatus returns the status for a guest's exit code. Except on Windows a status has
// 8 bits, so a code such as 256 would read as success.
func exitStatus(code uint32) int {
	truncatesToZero := code != 0 && uint8(code) == 0
	if truncatesToZero && runtime.GOOS != "windows" {
		return statusFailure
	}
	return int(code)
}
