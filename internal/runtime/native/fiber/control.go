package fiber

import (
	"sync/atomic"
	"unsafe"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/runtime/native/preempt"
)

// control is what crosses between Go and a guest. It is at the end of the guest's stack
// region, and holds no Go pointers.
type control struct {
	preempt.Beacon
	goBP uintptr // or on arm64, where the frame pointer follows from GoSP, the link register
	// For guarded code, Runner is the id of a thread, which two loads at these offsets find from
	// the goroutine. For checked code the offsets are 0, and it is the goroutine itself.
	threadOffset, idOffset uintptr

	ticks       atomic.Uint32 // that have interrupted guest code; see sample.go
	machine     uintptr       // the *Machine, which the caller of enter keeps alive
	state       uint64
	segmentMask uint64 // all ones if guest code addresses memory through a segment
	// request is what a guest wants of Go: a record's address or an machcode.Request.
	request  uint64
	integers [integerArgs]uint64
	suspended
	// stubs lets the assembly find them, since those that are copies cannot name a symbol.
	stubs                 stubTable
	noSync                uintptr // on arm64, the address of code.EntriesNeedNoSync
	faultPC, faultAddress uintptr
	faultLink             uintptr // the link register, where there is one
	vectors               [vectorArgs][2]uint64
	savesZMM              bool // on amd64, see UsesAVX512
}

// The assembly knows the fields of the beacon by these.
const (
	goSPOffset   = unsafe.Offsetof(control{}.GoSP)
	runnerOffset = unsafe.Offsetof(control{}.Runner)
)

var _, _ = goSPOffset, runnerOffset

// The control block fits in the room that it is given, below the word at layout.YieldFlag.
const _ = controlSize - word - unsafe.Sizeof(control{})

// suspended is what it takes to resume a guest that has called Go.
type suspended struct {
	guestSP     uintptr                // points at the return address
	saved       [savedRegisters]uint64 // the callee-saved registers, then the pinned ones
	withVectors bool                   // it needs more of the vector registers than a single float
}

// The pinned registers come last among those that are saved.
const (
	contextRegister = savedRegisters - 1
	memoryRegister  = savedRegisters - 2
)

// reloadMemory makes the guest resume with the address of memory 0 that its context has now.
func (s *suspended) reloadMemory() {
	s.saved[memoryRegister] = contextField(s.saved[contextRegister], layout.MemoryBase)
}

// The values of control.state.
const (
	running = iota
	stopped // by Go, for the reason in Machine.err
	faulted
	refused // not entered, since the machine must check in
)

// yieldRequest is the request of a guest that the signal handler has interrupted.
// It has pushed yieldFrame bytes above its return address, then the interrupted PC.
// The last of those bytes are the link register, where there is one.
const yieldRequest = 0

// checkInRequest comes from the way back into a guest, which then tries again.
const checkInRequest = 1

// A register is the offset in control of the word that stands for it.
type register uint16

func integerRegister(i uint32) register {
	return register(unsafe.Offsetof(control{}.integers) + word*uintptr(i))
}

// vectorRegister counts halves.
func vectorRegister(i uint32) register {
	return register(unsafe.Offsetof(control{}.vectors) + word*uintptr(i))
}

// noRegister takes what is not passed.
const noRegister = register(unsafe.Offsetof(control{}.request))

func (c *control) at(r register) *uint64 { return (*uint64)(unsafe.Add(unsafe.Pointer(c), r)) }

// contextField reads a field of the context at an address that a guest has held in
// a register. The store keeps its contexts alive, and Go's heap does not move.
func contextField(context uint64, offset int) uint64 {
	return *(*uint64)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&context)), offset))
}
