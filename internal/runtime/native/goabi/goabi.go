// Package goabi holds all that Tamarack knows of the Go runtime's private structures,
// and proves it against the running process before anything relies on it.
//
// The runtime keeps a record of each goroutine (its g) and of each thread (its m).
// Native code uses two things in them, because no public API is fast enough:
//
//   - The stack guard of a goroutine, which every Go prologue compares with the stack
//     pointer. The scheduler poisons it with a negative value when it wants the goroutine to
//     yield, and the next prologue restores it. Checked code polls that word, and we
//     poison it to interrupt a guest.
//   - The identity of the current thread, which the way into a guest compares with that of
//     the thread that would get its signals.
//
// If a release of Go moves or changes either, [Proven] reports false. Engines then use
// code that polls a counter of its own, and nothing here but [Current] is used.
package goabi

import (
	"sync"
	"unsafe"
)

const word = unsafe.Sizeof(uintptr(0))

// A layout is a set of beliefs about the runtime's record of a goroutine.
type layout struct {
	// The offsets of the bounds of its stack, of its stack guard, and of the pointer to
	// its thread's record.
	stackLow, stackHigh, stackGuard, thread uintptr
	// poison is what the scheduler writes to the stack guard.
	poison uintptr
}

// believed holds for Go 1.26 and 1.27.
var believed = layout{
	stackLow:   0,
	stackHigh:  word,
	stackGuard: 2 * word,
	thread:     6 * word,
	poison:     ^uintptr(1314 - 1),
}

// threadIDOffset is where the proof has found a thread's id in its record.
var threadIDOffset uintptr

// Proven reports whether the running Go release is as this package believes.
var Proven = sync.OnceValue(func() bool {
	offset, ok := believed.prove()
	threadIDOffset = offset
	return ok
})

// A Goroutine is the address of the runtime's record of one. The runtime reuses those
// records, but never frees them.
type Goroutine uintptr

// StackGuard returns the address of g's stack guard. It needs [Proven].
func (g Goroutine) StackGuard() uintptr { return uintptr(g) + believed.stackGuard }

// Preempt asks g to yield, as the scheduler may at any time. So it does no harm if g has
// turned to other work or has ended. It needs [Proven].
func (g Goroutine) Preempt() { storeWord(g.StackGuard(), believed.poison) }

// ThreadID returns the kernel's id of the current thread, without a system call. The
// goroutine must be locked to it. It needs [Proven], and Linux.
func ThreadID() int {
	thread := loadWord(uintptr(Current()) + believed.thread)
	return int(loadWord(thread + threadIDOffset))
}

// ThreadOffsets returns the offsets of the two loads that lead from a goroutine to the
// kernel's id of the thread that runs it. The first is not zero. It needs [Proven], and Linux.
func ThreadOffsets() (thread, id uintptr) { return believed.thread, threadIDOffset }
