// Package fiber runs compiled code on stacks of its own. A Machine is the native side of one
// of a store's fibers: a stack, and the state of the calls on it.
//
// # Switching stacks
//
// Go's collector, stack growth and panics must only ever see Go's frames. So a guest runs on
// its own stack, and switches back to the goroutine's for all that Go does. Values cross in
// the control block, which is at a fixed place in the stack's region (control.go, stack.go).
//
//   - To call a guest, Go puts the arguments in the control block and calls enter, which is
//     assembly (machine.go; entry.go is the short way for numbers).
//   - To call Go, a guest makes a request: it calls a stub that saves its registers, returns to
//     the goroutine's stack and calls serve (serve.go). The request may be for a host function,
//     for an instruction that Go performs, or for a function to be compiled.
//   - A host function may call a guest again. Each call from Go is an activation, and a nested
//     one uses the same stack, below the frames of the guest that waits.
//
// # Passing values
//
// Few registers are loaded on the usual way in and out (passing.go). A signature that needs more
// of them has enter load all. The area of a call is the stack space for the values that do not
// fit in registers.
//
// # Signals
//
// Guarded code has no checks for bounds, stack overflow or interruption. A signal handler stands
// in front of Go's. It turns a fault in guest code into a trap, and an interruption into a
// request to yield. It forwards every other signal (signal_linux.go). Checked code does all
// three checks itself, and needs no handler. Package preempt says who interrupts, and when.
//
// # Walking the stack
//
// The tables of package machcode describe each frame. frame.go walks from any instruction, for
// stack traces and profiles. unwind.go walks from call to call, for exceptions and the collector,
// and trace.go does so for a host function that asks for its guest's stack.
//
// # Invariants
//
//   - Neither a guest's stack nor the control block holds the only reference to a Go object.
//   - The guest's state in the control block is good only while control.GoSP is 0.
//   - A guest is at a safepoint, where the collector may move objects, at every request but a yield.
package fiber
