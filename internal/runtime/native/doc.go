// Package native runs compiled code inside a Go process, without cgo.
//
// Guests run on stacks of their own, and switch back to the goroutine's stack to
// call Go, so that Go's collector, stack growth and panics see ordinary frames.
// Code has no checks for bounds, stack overflow or interruption. Instead a signal
// handler stands in front of Go's: it turns a fault in guest code into a trap, and
// a request to yield, the scheduler's or ours, into a call to Go, which polls the
// context. It forwards every other signal. watch.go says who sends our requests.
//
// Checked code does without the handler: see checked.go.
package native
