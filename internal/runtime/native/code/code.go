package code

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// Code is a compiled module in executable memory, which it gives back once it is
// unreachable. It implements store.Code.
type Code struct {
	whole    atomic.Pointer[Segment] // nil while a lazy module is being compiled
	lazy     *lazy
	imported uint32 // functions
}

// A Source is what loading needs to know of the module that code comes from.
type Source struct {
	Imported uint32 // functions
	Defined  int
	// PerfName, if set, names a function for Linux perf. The code is then never freed,
	// since perf's map cannot give an address a second name.
	PerfName func(function uint32) string
}

// A Segment is a run of code with its tables: a whole module, or a piece of a lazy one.
type Segment struct {
	Module machcode.Module
	Start  uintptr // the address of Module.Code
	First  int     // the index, among the module's definitions, of its first function
}

// Contains reports whether the instruction at pc is in s, which may be nil.
func (s *Segment) Contains(pc uintptr) bool {
	return s != nil && pc-s.Start < uintptr(len(s.Module.Code))
}

func (s *Segment) address(function int) uintptr {
	return s.Start + uintptr(s.Module.Funcs[function].Start)
}

// Load makes the code in d executable where it is. The tables of m describe it.
func (d *Draft) Load(m *machcode.Module, from Source) (*Code, error) {
	s, err := d.finish(m, from)
	if err != nil {
		return nil, err
	}
	c := &Code{imported: from.Imported}
	c.whole.Store(s)
	return c, nil
}

// finish moves the memory of d to a segment with the tables of m.
func (d *Draft) finish(m *machcode.Module, from Source) (*Segment, error) {
	s := &Segment{Module: *m}
	s.Module.Code = d.code
	if d.pages == nil {
		return s, nil
	}
	if err := d.pages.seal(); err != nil {
		return nil, fmt.Errorf("cannot make %d bytes of code executable: %w", len(d.code), err)
	}
	publish(d.code)
	s.Start = raw.Start(d.code)
	from.describe(s)
	if from.PerfName == nil {
		runtime.AddCleanup(s, codePages.free, d.pages)
	} else {
		keepForGood(d.pages)
	}
	d.pages, d.code = nil, nil
	return s, nil
}

// Wait returns once every function is compiled.
func (c *Code) Wait(ctx context.Context) error {
	if c.lazy == nil {
		return nil
	}
	defer runtime.KeepAlive(c)
	return c.lazy.wait(ctx, nil)
}

// View calls use with all of c, once every function is compiled, and returns its error. The
// module may not be changed, nor its Code kept.
func (c *Code) View(use func(*machcode.Module) error) error {
	if err := c.Wait(context.Background()); err != nil {
		return err
	}
	defer runtime.KeepAlive(c)
	return use(&c.whole.Load().Module)
}

// Entry returns the address of a function.
func (c *Code) Entry(function uint32) uint64 {
	if whole := c.whole.Load(); whole != nil {
		return uint64(whole.address(int(function - c.imported)))
	}
	return uint64(c.lazy.stubs.Start) + uint64(c.lazy.plan.Stub(function))
}

// Materialize returns the address of a function of a lazy module, and compiles it if need be.
// It gives up waiting if ctx is done or closed is closed. Size is that of the wasm code.
func (c *Code) Materialize(ctx context.Context, closed <-chan struct{}, function uint32, size int) (uintptr, error) {
	return c.lazy.materialize(ctx, closed, function, size)
}

// SegmentAt returns the segment that holds the instruction at pc, or nil.
func (c *Code) SegmentAt(pc uintptr) *Segment {
	if whole := c.whole.Load(); whole.Contains(pc) {
		return whole
	}
	if c.lazy != nil {
		return c.lazy.segmentAt(pc)
	}
	return nil
}
