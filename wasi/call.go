package wasi

import (
	"context"
	"fmt"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/system/preview1"
)

// A Function is one of the functions of WASI preview 1. A host function can hand its call
// on to one with [System.Call], and so wrap it, or offer it under another name.
type Function struct{ inner *preview1.Function }

// Functions returns all the functions of WASI preview 1, in the order of its specification.
func Functions() []Function {
	all := make([]Function, len(preview1.Functions))
	for i := range all {
		all[i] = Function{&preview1.Functions[i]}
	}
	return all
}

// Name returns the name by which a guest imports f, such as "fd_write".
func (f Function) Name() string { return f.inner.Name }

// Type returns the type of f. Every function but proc_exit has one result, its errno.
func (f Function) Type() tamarack.DefType {
	return tamarack.FuncType(valTypes(f.inner.Params), valTypes(f.inner.Results))
}

// Call runs f for the guest that has called a host function, on the memory of [tamarack.Caller.Memory].
// That guest need not have been made by s. The slots are as for [tamarack.NewRawHostFunc]: they
// hold the arguments, and the first receives the errno.
//
// An error means that the guest must end, so the host function should return it. It is a
// [*tamarack.ExitError], a [*tamarack.LimitError], or the reason why the call was interrupted.
func (s *System) Call(c *tamarack.Caller, f Function, slots []uint64) error {
	if !f.suits(slots) {
		return misuse(f, slots)
	}
	caller := (*store.Caller)(c)
	visit, err := caller.Visit()
	if err != nil {
		return err
	}
	if visit != nil {
		defer visit.Release()
	}
	errno, err := f.inner.Call(c, s.process, caller.MemoryBytes(), slots)
	slots[0] = uint64(errno)
	if err == nil || err == preview1.ErrTableFull && !c.Store().Limits().StopAtLimit {
		return nil
	}
	return s.endGuest(err)
}

// CallWithMemory is like [System.Call], for code that has no Caller. The addresses in the
// slots refer to memory, which may be nil. A call that waits ends when ctx is done.
func (s *System) CallWithMemory(ctx context.Context, memory *tamarack.Memory, f Function, slots []uint64) error {
	if !f.suits(slots) {
		return misuse(f, slots)
	}
	run := func(data []byte) error {
		errno, err := f.inner.Call(contextInterrupt{ctx}, s.process, data, slots)
		slots[0] = uint64(errno)
		if err == nil || err == preview1.ErrTableFull {
			return nil
		}
		return s.endGuest(err)
	}
	if memory == nil {
		return run(nil)
	}
	return memory.UnsafeView(run)
}

// suits reports whether f can be called with slots.
func (f Function) suits(slots []uint64) bool {
	return f.inner != nil && len(slots) >= max(len(f.inner.Params), 1)
}

func misuse(f Function, slots []uint64) error {
	if f.inner == nil {
		return fmt.Errorf("cannot call a %T that does not come from Functions", f)
	}
	return fmt.Errorf("%s needs %d slots, but has %d", f.Name(), max(len(f.inner.Params), 1), len(slots))
}

func (s *System) endGuest(err error) error {
	s.mu.Lock()
	threads := s.threads
	s.mu.Unlock()
	return endGuest(err, s.maxDescriptors, threads)
}

// A contextInterrupt stops a call that belongs to no store.
type contextInterrupt struct{ context.Context }

func (contextInterrupt) Closed() <-chan struct{} { return nil }
