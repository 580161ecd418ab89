package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/tamarack/tamarack"
)

// outcome gives the way in which a guest ended its message and exit status.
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

// exitStatus keeps a failure from reading as success where a status has 8 bits.
func exitStatus(code uint32) int {
	if code != 0 && uint8(code) == 0 && runtime.GOOS != "windows" {
		return statusFailure
	}
	return int(code)
}
