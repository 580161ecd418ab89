// Package callstack tells a function who has called it, so that one which waits for
// others to finish does not wait for its own caller.
package callstack

import (
	"reflect"
	"runtime"
	"slices"
)

// Contains reports whether this goroutine is running under any of the given
// functions or method expressions. It takes microseconds.
func Contains(functions ...any) bool {
	var names []string
	for _, function := range functions {
		names = append(names, runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name())
	}
	frames := runtime.CallersFrames(callers())
	for {
		frame, more := frames.Next()
		if slices.Contains(names, frame.Function) {
			return true
		}
		if !more {
			return false
		}
	}
}

func callers() []uintptr {
	for size := 64; ; size *= 2 {
		addresses := make([]uintptr, size)
		depth := runtime.Callers(0, addresses)
		if depth < size {
			return addresses[:depth]
		}
	}
}
