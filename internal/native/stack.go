package native

import (
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/sys"
)

// A guest stack fills a region that is aligned to its size: a guard, the stack
// itself, then the control block. So a stack pointer is all it takes to find that.
const (
	regionSize  = 8 << 20
	guardSize   = 4 * object.ProbeInterval
	controlSize = 512
	// A guest this close to the guard cannot be suspended or entered again, and
	// counts as having overflowed.
	stackMargin = 1024
	word        = 8
	stackAlign  = 16 // on entry
)

// control is what crosses between Go and a guest. It holds no Go pointers.
type control struct {
	// goSP is 0 unless guest code is running, or about to.
	goSP atomic.Uintptr
	goBP uintptr // or on arm64, where the frame pointer follows from goSP, the link register
	// thread is the key of the thread, or the goroutine, that has checked in, or 0. See watch.go.
	thread      atomic.Uint64
	ticks       atomic.Uint32
	machine     uintptr // the *Machine, which the caller of enter keeps alive
	state       uint64
	segmentMask uint64 // all ones if guest code addresses memory through a segment
	// request is what a guest wants of Go: a record's address or an object.Request.
	request  uint64
	integers [integerArgs]uint64
	suspended
	faultPC, faultAddress uintptr
	faultLink             uintptr // the link register, where there is one
	guard                 uintptr // how much of the region is not accessible: guardSize or more
	vectors               [vectorArgs][2]uint64
}

// suspended is what it takes to resume a guest that has called Go.
type suspended struct {
	guestSP     uintptr                // points at the return address
	saved       [savedRegisters]uint64 // the callee-saved registers, then the pinned ones
	withVectors bool                   // it needs more of the vector registers than a single float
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

// top returns the stack pointer of an empty stack.
func (c *control) top() uintptr { return uintptr(unsafe.Pointer(c)) }

type stack struct {
	*control
	region  []byte
	mapping *sys.Mapping
}

func addressOf(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

func (s *stack) attach(m *Machine) {
	m.control, s.machine, s.segmentMask = s.control, uintptr(unsafe.Pointer(m)), 0
	if usesSegment() && !m.checked {
		s.segmentMask = ^uint64(0)
	}
}

func (s *stack) init(region []byte) {
	s.region, s.control = region, (*control)(unsafe.Pointer(&region[regionSize-controlSize]))
}

// limit returns the lowest address above the guard.
func (s *stack) limit() uintptr { return addressOf(s.region) + s.guard }

// holds reports whether a word of the stack is at address.
func (s *stack) holds(address uintptr) bool { return address >= s.limit() && address < s.top() }

// word returns the stack's content at an address.
func (s *stack) word(address uintptr) *uint64 {
	return (*uint64)(unsafe.Pointer(&s.region[address-addressOf(s.region)]))
}

// idleStacks spares short-lived stores the system calls.
var idleStacks struct {
	sync.Mutex
	list []*stack
}

const maxIdleStacks = 64

// takeStack returns a stack of about the given size.
func takeStack(size uint64) (*stack, error) {
	s, err := anyStack()
	if err != nil {
		return nil, err
	}
	guard := max(guardSize, (regionSize-uintptr(size))&^uintptr(os.Getpagesize()-1))
	if guard != s.guard {
		if err := s.moveGuard(guard); err != nil {
			s.mapping.Release()
			return nil, err
		}
	}
	return s, nil
}

func anyStack() (*stack, error) {
	idleStacks.Lock()
	if last := len(idleStacks.list) - 1; last >= 0 {
		s := idleStacks.list[last]
		idleStacks.list[last], idleStacks.list = nil, idleStacks.list[:last]
		idleStacks.Unlock()
		return s, nil
	}
	idleStacks.Unlock()
	return newStack()
}

// shallowStack is how much of an idle stack may stay resident.
const shallowStack = 64 << 10

func (s *stack) release() {
	s.trim()
	idleStacks.Lock()
	kept := len(idleStacks.list) < maxIdleStacks
	if kept {
		idleStacks.list = append(idleStacks.list, s)
	}
	idleStacks.Unlock()
	if !kept {
		s.mapping.Release()
	}
}

// trim gives back the memory of a stack that has been used beyond its top part.
// It looks for traces just below that part; a frame that skipped them only keeps
// its pages a while longer.
func (s *stack) trim() {
	const window = 1024
	for at := max(s.limit(), s.top()-shallowStack-window); at < s.top()-shallowStack; at += word {
		if *s.word(at) != 0 {
			s.discard()
			return
		}
	}
}

// contextField reads a field of the context at an address that a guest has held in
// a register. The store keeps its contexts alive, and Go's heap does not move.
func contextField(context uint64, offset int) uint64 {
	return *(*uint64)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&context)), offset))
}
