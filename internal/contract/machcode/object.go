// Package machcode holds compiled code with the tables that running it needs. The
// compiler writes it and the runtime reads it. All of it is position-independent.
package machcode

import (
	"sort"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A Module is the code of one wasm module.
type Module struct {
	Code []byte
	// Funcs are in the order of their code: the module's own, then helpers.
	Funcs    []Func
	Calls    []Call // in order of PC
	RefSlots []uint32
	Inlined  ssa.Inlinings
	Events   []byte
}

// A Room returns zeroed memory for a module's code, which is linked there.
type Room func(size int) ([]byte, error)

// OnHeap is a Room for code that is not to run where it is linked.
func OnHeap(size int) ([]byte, error) { return make([]byte, size), nil }

// A Func describes one function's code.
type Func struct {
	Start uint32
	// FrameSize is how far the return address is above the stack pointer
	// whenever the function makes a call.
	FrameSize uint32
	Popped    uint32 // the bytes of stack arguments that its return pops
	// Where its part of Module.Events and of Module.Inlined starts.
	Events, Inlined uint32
}

// A Call describes a call site that has something to describe.
type Call struct {
	PC      uint32 // the return address
	Handler uint32 // where exceptions go, or 0
	Popped  uint32 // the bytes that the callee pops
	// The RefSlots from Refs on are the offsets from the stack pointer of the
	// live references.
	Refs, NumRefs uint32
}

// FuncAt returns the index of the function whose code includes pc.
func (m *Module) FuncAt(pc uint32) int {
	return sort.Search(len(m.Funcs), func(i int) bool { return m.Funcs[i].Start > pc }) - 1
}

// CallAt describes the call that returns to pc.
func (m *Module) CallAt(pc uint32) Call {
	if i := sort.Search(len(m.Calls), func(i int) bool { return m.Calls[i].PC >= pc }); i < len(m.Calls) && m.Calls[i].PC == pc {
		return m.Calls[i]
	}
	return Call{PC: pc}
}

// Offsets appends the source offsets that pos stands for in the given function,
// innermost first.
func (m *Module) Offsets(offsets []uint32, function int, pos ssa.Pos) []uint32 {
	end := len(m.Inlined)
	if function+1 < len(m.Funcs) {
		end = int(m.Funcs[function+1].Inlined)
	}
	return m.Inlined[m.Funcs[function].Inlined:end].AppendOffsets(offsets, pos)
}

// ProbeInterval is the most by which code moves the stack pointer past what it
// has touched. The guard below a stack must be at least twice that.
const ProbeInterval = 32 << 10

// RegisterArgs is how many arguments every target passes without the stack.
const RegisterArgs = 6
