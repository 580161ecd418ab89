package store

import (
	"errors"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/runtime/heap"
)

// A Trap is a trap with the guest's stack, innermost frame first.
type Trap struct {
	Code   trap.Code
	Frames []Frame
}

func (t *Trap) Error() string { return t.Code.Error() }

func (t *Trap) Unwrap() error { return t.Code }

// Stopped reports a guest that Go ended: Err comes from a host function or from Poll.
type Stopped struct {
	Err    error
	Frames []Frame
}

func (s *Stopped) Error() string { return s.Err.Error() }

func (s *Stopped) Unwrap() error { return s.Err }

// An Exception is an exception object that Go holds, and keeps alive. A host
// function throws it by returning an error that wraps it.
type Exception struct {
	Tag    *Tag
	handle *heap.Handle
}

func (e *Exception) Error() string { return "uncaught exception" }

// Ref returns the reference to the exception object.
func (e *Exception) Ref() uint32 { return e.handle.Ref }

// Exception returns the exception object ref as an error.
func (s *Store) Exception(ref uint32) *Exception {
	return &Exception{Tag: s.TypeOf(ref).Tag, handle: s.Heap.NewHandle(ref)}
}

// Thrown returns the exception of this store that a host function's error wraps.
func (s *Store) Thrown(err error) (ref uint32, ok bool) {
	if e, ok := errors.AsType[*Exception](err); ok && e.Tag.Store == s {
		return e.Ref(), true
	}
	return 0, false
}
