// Package native is the part of the runtime that runs compiled code inside a Go process,
// without cgo. The work is done by the packages below it:
//
//   - code puts compiled modules into executable memory, whole or function by function.
//   - fiber runs that code on stacks of its own, and serves its calls to Go.
//   - preempt makes a running guest yield, so that it can be cancelled and shares the processor.
//   - goabi holds and proves what the other two know of the Go runtime.
//
// This package only says which kind of code the process can run. Its tests exercise all
// four together. docs/internals/fibers.md gives the whole picture.
package native
