package interp

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/base/budget"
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

// A module is the code of a wasm module. All its instances share it, on any goroutine.
type module struct {
	*validate.Module
	source Source
	funcs  []lazyFunction // by function index
}

// A lazyFunction is nil for an import, and until the first call. The lock ensures that the
// function is compiled, and charged to the module's budget, only once.
type lazyFunction struct {
	atomic.Pointer[function]
	sync.Mutex
}

// Entry implements store.Code. The interpreter finds a function by its index, and needs no address.
func (*module) Entry(uint32) uint64 { return 0 }

// function returns the code of a defined function, and compiles it if need be. That fails if ctx
// ends or the function exceeds the budget.
func (m *module) function(ctx context.Context, index uint32) (*function, error) {
	lazy := &m.funcs[index]
	if fn := lazy.Load(); fn != nil {
		return fn, nil
	}
	lazy.Lock()
	defer lazy.Unlock()
	if fn := lazy.Load(); fn != nil {
		return fn, nil
	}
	var fn *function
	c := compilers.Get().(*compiler)
	job := budget.Job{
		Index:  index,
		Do:     func() { fn = c.compile(m) },
		Forget: func() { *c = compiler{} },
	}
	if err := m.source.Translate(ctx, &c.f, job); err != nil {
		return nil, err // A compiler that was cut short is unfit for reuse.
	}
	compilers.Put(c)
	lazy.Store(fn)
	return fn, nil
}

// A compiler holds the buffers for compiling one function at a time.
type compiler struct {
	f      ssa.Func
	module *module
	selection
	liveness
	allocation
	emission
}

var compilers = sync.Pool{New: func() any { return new(compiler) }}

// compile turns the IR in c.f, which it destroys, into code.
func (c *compiler) compile(m *module) *function {
	c.module = m
	simplify(&c.f)
	c.countUses()
	c.selectSteps()
	c.findLiveSpans()
	c.assignSlots()
	fn := c.emit()
	c.f.Meter.Keep(fn.bytes())
	return fn
}
