package experimental

import (
	"iter"
	"slices"

	"github.com/tetratelabs/wazero/api"
)

// StackIterator walks a call stack from the running function to the outermost caller.
type StackIterator interface {
	// Next moves to the first frame, or the next, and reports whether there is one.
	Next() bool

	// Function returns the frame's function.
	Function() InternalFunction

	// ProgramCounter returns the frame's place in its function.
	ProgramCounter() ProgramCounter
}

// ProgramCounter is a place in a function. Only that [InternalFunction] can interpret it.
type ProgramCounter uint64

// InternalFunction is the function of a frame.
type InternalFunction interface {
	// Definition describes the function.
	Definition() api.FunctionDefinition

	// SourceOffsetForPC returns where pc lies in the module's code section, which is the
	// address that DWARF uses, or 0 if that is not known.
	SourceOffsetForPC(pc ProgramCounter) uint64
}

// StackFrame is a frame of a made-up stack, for testing a listener.
type StackFrame struct {
	Function     api.Function
	Params       []uint64
	Results      []uint64
	PC           uint64
	SourceOffset uint64
}

// NewStackIterator returns an iterator over a made-up stack, whose running function is the last.
func NewStackIterator(stack ...StackFrame) StackIterator {
	return iterate(slices.Backward(stack))
}

// iterate returns an iterator that visits made-up frames in the given order.
func iterate(stack iter.Seq2[int, StackFrame]) *replay {
	frames := new(replay)
	for _, made := range stack {
		function := &madeUpFunction{made.Function.Definition(), made.SourceOffset}
		frames.seen = append(frames.seen, frame{function, ProgramCounter(made.PC)})
	}
	return frames
}

type madeUpFunction struct {
	definition api.FunctionDefinition
	offset     uint64
}

func (f *madeUpFunction) Definition() api.FunctionDefinition      { return f.definition }
func (f *madeUpFunction) SourceOffsetForPC(ProgramCounter) uint64 { return f.offset }

type frame struct {
	function InternalFunction
	pc       ProgramCounter
}

// A replay is a StackIterator that can start again. It draws frames from its source only
// as they are asked for, and remembers them.
type replay struct {
	source  StackIterator // of the frames after seen; nil when there are no more
	seen    []frame
	visited int // how many of seen Next has moved to; the last of those is the current frame
}

func (r *replay) Next() bool {
	if r.visited == len(r.seen) && !r.draw() {
		return false
	}
	r.visited++
	return true
}

// draw adds the source's next frame to seen, and reports whether there was one.
func (r *replay) draw() bool {
	if r.source == nil || !r.source.Next() {
		r.source = nil
		return false
	}
	r.seen = append(r.seen, frame{r.source.Function(), r.source.ProgramCounter()})
	return true
}

func (r *replay) Function() InternalFunction     { return r.seen[r.visited-1].function }
func (r *replay) ProgramCounter() ProgramCounter { return r.seen[r.visited-1].pc }

func (r *replay) rewind() { r.visited = 0 }

// forget empties r, so that it keeps no module alive.
func (r *replay) forget() {
	clear(r.seen)
	r.seen = r.seen[:0]
	r.source = nil
}
