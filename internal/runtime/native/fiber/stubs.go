package fiber

import (
	"runtime"
	"unsafe"

	"github.com/tamarack/tamarack/internal/runtime/native/code"
)

// A stubTable holds the addresses of the assembly routines that switch stacks.
type stubTable struct {
	callGo uintptr // runs on Go's stack; the others run on a guest's, at least in part
	// Guests call these: to make a request, to make one without vector registers, and to yield.
	toGo, toGoWithIntegers, onPreempt uintptr
	// These are the last instructions of enter and of backToGuest. They are routines of their
	// own only on Windows.
	runGuest, resumeGuest uintptr
}

// stubs is all zeros if native code cannot run here.
var stubs = loadStubs()

// Go's profiler on Windows suspends a thread and finds its goroutine from the stack pointer.
// If there is none while the thread is in Go's text, the process dies. So there, all that
// runs on a guest's stack is a copy outside Go's text, like the guest's own code. Those
// routines refer to no symbol, which makes them position-independent.
const copiesStubs = runtime.GOOS == "windows"

// CanSwitch reports whether the routines that switch stacks are there.
func CanSwitch() bool { return stubs.toGo != 0 }

func loadStubs() (table stubTable) {
	findStubs(&table)
	if !copiesStubs || table.toGo == 0 {
		return table
	}
	copied := []*uintptr{&table.toGo, &table.toGoWithIntegers, &table.onPreempt, &table.runGuest, &table.resumeGuest}
	var copies []byte
	for _, stub := range copied {
		text := textOf(*stub)
		*stub = uintptr(len(copies))
		copies = append(copies, text...)
	}
	start, err := code.Install(copies)
	if err != nil {
		return stubTable{}
	}
	for _, stub := range copied {
		*stub += start
	}
	return table
}

// textOf returns the machine code of the function at entry, with the padding that follows it.
func textOf(entry uintptr) []byte {
	const step = 16 // functions are aligned to at least this
	size := uintptr(step)
	for runtime.FuncForPC(entry+size).Entry() == entry {
		size += step
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&entry)), size)
}
