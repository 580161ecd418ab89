package listen

import (
	"sync"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/internal/definition"
)

// A stack implements experimental.StackIterator. Most listeners never use it, so it walks
// the guest's frames only on the first Next.
type stack struct {
	caller *tamarack.Caller // nil once the frames are read
	callee *target

	frames []frame
	next   int
}

var stacks = sync.Pool{New: func() any { return new(stack) }}

func newStack(c *tamarack.Caller, callee *target) *stack {
	s := stacks.Get().(*stack)
	s.caller, s.callee = c, callee
	return s
}

// recycle does not reuse the frames, which a listener may keep.
func (s *stack) recycle() {
	*s = stack{}
	stacks.Put(s)
}

func (s *stack) Next() bool {
	if s.caller != nil {
		s.readFrames()
		s.caller = nil
	}
	if s.next == len(s.frames) {
		return false
	}
	s.next++
	return true
}

func (s *stack) readFrames() {
	guests := s.caller.Stack()
	s.frames = make([]frame, 0, 1+len(guests))
	module := s.callee.owner
	if s.callee.isHost() {
		s.frames = append(s.frames, frame{module: module, function: s.callee.definition.Index()})
	}
	for _, guest := range guests {
		if guest.Module != module.Guest() {
			module = definition.OfFrame(guest)
		}
		s.frames = append(s.frames, frame{module: module, function: guest.Func, offset: guest.Offset})
	}
}

func (s *stack) Function() experimental.InternalFunction { return &s.frames[s.next-1] }

// ProgramCounter returns the module's serial number in the upper half. The lower has the offset in
// a guest's binary, or the index of a host function.
func (s *stack) ProgramCounter() experimental.ProgramCounter {
	f := &s.frames[s.next-1]
	place := f.offset
	if f.module.Guest() == nil {
		place = f.function
	}
	return experimental.ProgramCounter(f.module.Serial())<<32 | experimental.ProgramCounter(place)
}

// A frame implements experimental.InternalFunction.
type frame struct {
	module           *definition.Module
	function, offset uint32
}

func (f *frame) Definition() api.FunctionDefinition { return f.module.Func(f.function) }

// SourceOffsetForPC returns an offset in the code section, or zero for a host function.
func (f *frame) SourceOffsetForPC(pc experimental.ProgramCounter) uint64 {
	if f.module.Guest() == nil {
		return 0
	}
	return uint64(tamarack.Frame{Module: f.module.Guest(), Func: f.function, Offset: uint32(pc)}.CodeOffset())
}
