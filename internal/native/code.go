package native

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/object"
)

// Code is a compiled module in executable memory, which it gives back once it is
// unreachable. It implements store.Code.
type Code struct {
	whole    atomic.Pointer[segment] // nil while a lazy module is being compiled
	lazy     *lazy
	imported uint32 // functions
}

// A Module is what loading needs to know of the module that code comes from.
type Module struct {
	// InFile says that its code may be part of a shared mapping of a file that nobody
	// changes, from which it can be run without a copy.
	InFile   bool
	Imported uint32 // functions
	Defined  int
	Checked  bool // its code is
	// PerfName, if set, names a function for Linux perf. The code is then never freed,
	// since perf's map cannot give an address a second name.
	PerfName func(function uint32) string
}

// A segment is a run of code with its tables.
type segment struct {
	object object.Module
	start  uintptr
	first  int // the index, among the module's definitions, of its first function
}

func (s *segment) contains(pc uintptr) bool {
	return s != nil && pc-s.start < uintptr(len(s.object.Code))
}

func (s *segment) address(function int) uintptr {
	return s.start + uintptr(s.object.Funcs[function].Start)
}

// Load makes the code of m executable, and keeps no reference to its bytes.
func Load(m *object.Module, from Module) (*Code, error) {
	s, err := loadSegment(m, from)
	if err != nil {
		return nil, err
	}
	c := &Code{imported: from.Imported}
	c.whole.Store(s)
	return c, nil
}

func loadSegment(m *object.Module, from Module) (*segment, error) {
	s := &segment{object: *m}
	s.object.Code, s.object.Events = nil, bytes.Clone(m.Events)
	if len(m.Code) == 0 {
		return s, nil
	}
	installed, free, err := from.install(m.Code)
	if err != nil {
		return nil, fmt.Errorf("cannot make %d bytes of code executable: %w", len(m.Code), err)
	}
	s.object.Code, s.start = installed, addressOf(installed)
	if from.describe(s); from.PerfName == nil {
		runtime.AddCleanup(s, free, installed)
	} else {
		keepForPerf(free)
	}
	return s, nil
}

// minShared is the size of code from which a mapping of its own beats a copy.
const minShared = 1 << 20

func (m Module) install(code []byte) (installed []byte, free func([]byte), err error) {
	if m.Checked {
		return installChecked(code)
	}
	if m.InFile && m.PerfName == nil && len(code) >= minShared {
		if installed, free = share(code); installed != nil {
			return installed, free, nil
		}
	}
	installed, err = install(code)
	return installed, uninstall, err
}

// Wait returns once every function is compiled.
func (c *Code) Wait(ctx context.Context) error {
	if c.lazy == nil {
		return nil
	}
	defer runtime.KeepAlive(c)
	return c.lazy.wait(ctx, nil)
}

// AppendBinary appends the encoding of c as an object.Module.
func (c *Code) AppendBinary(out []byte) ([]byte, error) {
	if err := c.Wait(context.Background()); err != nil {
		return nil, err
	}
	defer runtime.KeepAlive(c)
	return c.whole.Load().object.AppendBinary(out)
}

// Entry returns the address of a function.
func (c *Code) Entry(function uint32) uint64 {
	if whole := c.whole.Load(); whole != nil {
		return uint64(whole.address(int(function - c.imported)))
	}
	return uint64(c.lazy.stubs.start) + uint64(c.lazy.plan.Stub(function))
}

func (c *Code) segmentAt(pc uintptr) *segment {
	if whole := c.whole.Load(); whole.contains(pc) {
		return whole
	}
	if c.lazy != nil {
		return c.lazy.segmentAt(pc)
	}
	return nil
}
