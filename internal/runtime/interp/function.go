// Package interp interprets wasm-level IR. It is the oracle for the compiler,
// which is why it runs no optimizer, and the engine where there is no back end.
//
// On its first call a function is flattened into register code: select.go picks
// instructions, live.go and slots.go give each value a slot in the frame, and
// emit.go lays the code out. The loop in dispatch.go runs the common
// instructions and calls nothing; it hands all else to machine.go.
package interp

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Source supplies the IR of a module's functions. It must be safe for concurrent use.
type Source interface {
	// Translate fills f with the wasm-level IR of the function numbered then.Index, and goes on
	// with that job. Both are charged to the module's budget, through f.Meter. The blocks of f
	// are sorted, and it has no aliases. The errors are those of budget.Meter.Run.
	Translate(ctx context.Context, f *ssa.Func, then budget.Job) error
}

// Compile returns the code of m. It asks source for each function on that function's first call.
func Compile(m *validate.Module, source Source) store.Code {
	return &module{m, source, make([]lazyFunction, len(m.FuncTypes))}
}

type module struct {
	*validate.Module
	source Source
	funcs  []lazyFunction
}

// Entry implements store.Code. Calls find a function by its index instead.
func (*module) Entry(uint32) uint64 { return 0 }

var compilers = sync.Pool{New: func() any { return new(compiler) }}

// function returns a defined function, unless ctx ends or it is too complex to flatten.
func (m *module) function(ctx context.Context, index uint32) (*function, error) {
	lazy := &m.funcs[index]
	if f := lazy.Load(); f != nil {
		return f, nil
	}
	lazy.Lock()
	defer lazy.Unlock()
	if lazy.Load() == nil {
		var f *function
		c := compilers.Get().(*compiler)
		job := budget.Job{Index: index, Do: func() { f = c.compile(m) }, Forget: func() { *c = compiler{} }}
		if err := m.source.Translate(ctx, &c.f, job); err != nil {
			return nil, err
		}
		compilers.Put(c)
		lazy.Store(f)
	}
	return lazy.Load(), nil
}

// A lazyFunction is nil for an import, and until the first call. Its lock has the
// module's budget pay for it only once.
type lazyFunction struct {
	atomic.Pointer[function]
	sync.Mutex
}

// A function is register code. It never changes.
//
// Its frame is a run of slots: one that always holds zero, the parameters, the
// other values, and from out on the start of a callee's frame, which is also
// where operands are gathered for Go. Results replace the parameters.
type function struct {
	code      []instr
	out, size uint32
	module    *module
	sites     []site
	tables    []uint32 // the targets of switches
	vectors   [][2]uint64
	roots     []root
}

// bytes returns about how much memory f takes.
func (f *function) bytes() int {
	bytes := 160 + 32*len(f.code) + 64*len(f.sites) + 4*len(f.tables) + 16*len(f.vectors) + 32*len(f.roots)
	for i := range f.sites {
		bytes += 16 * len(f.sites[i].args)
	}
	for i := range f.roots {
		bytes += 8 * len(f.roots[i].spans)
	}
	return bytes
}

// firstArg is the slot of the first parameter.
const firstArg = 1

// A site holds what does not fit in an instr.
type site struct {
	args    []operand // one for each slot
	imm     uint64
	aux     uint32
	result  ssa.Type
	callee  *canon.Type // that an indirect call expects
	catches bool
	handler uint32 // where to go on after an exception, if it catches
}

// An operand is the sum of a slot and a constant.
type operand struct {
	slot uint32
	imm  uint64
}

// A root is a slot that holds a traced reference which is needed after the
// instructions in its spans.
type root struct {
	slot  uint32
	spans spans
}

// A compiler holds the buffers for flattening one function.
type compiler struct {
	f      ssa.Func
	module *module
	selection
	liveness
	allocation
	emission
}

func (c *compiler) compile(m *module) *function {
	c.module = m
	c.selectSteps()
	c.findLiveSpans()
	c.assignSlots()
	f := c.emit()
	c.f.Meter.Keep(f.bytes())
	return f
}
