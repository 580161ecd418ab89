package tamarack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/store"
	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/text"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

// A Backend is a way to run guest code.
type Backend string

// The backends. The interpreter runs wherever Go does.
const (
	Native      Backend = "native"
	Interpreter Backend = "interpreter"
)

// Config holds an engine's settings. Its zero value gives the defaults.
type Config struct {
	// Backend is one of [Backends], by default the first.
	Backend Backend
	// Checked makes native code check its own bounds, stack and interruptions. It is
	// slower, but installs no signal handler and reserves little address space. It is
	// always on outside Linux, and where address space is short. Lazy then has no effect.
	Checked bool
	// Limits bound each store, unless [Engine.NewStoreWith] gives it others.
	Limits Limits
	// MaxInstances, if not zero, bounds the instances in all of the engine's open
	// stores together. One more is a [*LimitError].
	MaxInstances int
	// Fuel, unless it is zero, makes guests use about one unit of fuel for each
	// instruction, and is how much a new store has. Running out is [TrapOutOfFuel].
	// The count is the same on every backend and machine. See [Store.SetFuel].
	Fuel uint64
	// Deterministic fixes the results that WebAssembly leaves to the machine: the
	// bits of NaNs, and those of the relaxed vector instructions.
	Deterministic bool
	// GCStress moves all objects at every opportunity, which is very slow. It
	// serves to test the compiler and the collector.
	GCStress bool
	// CheckCompiler makes the compiler verify its own work after each pass, which
	// takes several times as long. It serves to find faults in the compiler.
	CheckCompiler bool
	// Lazy lets Compile return once a module is validated. Its functions are then
	// compiled in the background, and at once when they are first called, which
	// suits a program that runs a large module once. See [Module.Wait].
	Lazy bool
	// PerfMap lists all native code in /tmp/perf-PID.map, from which Linux perf takes the
	// names of guest functions. The file stays after the process, and no code is freed.
	PerfMap bool
	// CacheDir, if set, is a folder in which Compile keeps native code and looks
	// for it. Any number of engines and processes may share it, and it may be
	// deleted at any time. Whoever can write to it can run code in this process.
	// If it cannot be read or written, Compile does without.
	CacheDir string
	// CacheLimit bounds the bytes in CacheDir. Code unused for longest goes first.
	CacheLimit int64
}

// An Engine compiles modules and makes stores. It is safe for concurrent use.
type Engine struct {
	config    Config
	asked     Config       // before the defaults
	instances *store.Quota // nil unless they are limited
	sampler   atomic.Pointer[store.Sampler]
}

// NewEngine returns an engine with the given settings.
func NewEngine(config Config) (*Engine, error) {
	asked, available := config, Backends()
	config.Backend = cmp.Or(config.Backend, available[0])
	if !slices.Contains(available, config.Backend) {
		return nil, fmt.Errorf("backend %q is not available on this %s/%s machine, which has %q",
			config.Backend, runtime.GOOS, runtime.GOARCH, available)
	}
	config.Checked = config.isChecked()
	config.Limits = config.Limits.or(defaultLimits)
	if err := config.Limits.check(); err != nil {
		return nil, err
	}
	if config.MaxInstances < 0 {
		return nil, fmt.Errorf("a limit of %d instances is negative", config.MaxInstances)
	}
	if err := config.openPerfMap(); err != nil {
		return nil, err
	}
	if config.CacheLimit = cmp.Or(config.CacheLimit, DefaultCacheLimit); config.CacheLimit < 0 {
		return nil, fmt.Errorf("a cache limit of %d bytes is negative", config.CacheLimit)
	}
	return &Engine{config: config, asked: asked, instances: instanceQuota(config.MaxInstances)}, nil
}

// Config returns the engine's settings, with the defaults filled in.
func (e *Engine) Config() Config { return e.config }

// Compile validates and compiles a module in the binary or the text format. It
// keeps no reference to source. A fault in the module is a [*ValidationError];
// see also [ComplexityError].
func (e *Engine) Compile(ctx context.Context, source []byte) (*Module, error) {
	if e.config.CacheDir != "" && e.config.Backend == Native {
		return e.compileCached(ctx, source)
	}
	return e.compile(ctx, bytes.Clone(source))
}

// compile makes a module that shares its bytes with source.
func (e *Engine) compile(ctx context.Context, source []byte) (*Module, error) {
	encoded, valid, err := read(ctx, source)
	if err != nil {
		return nil, err
	}
	code, err := e.compileCode(ctx, valid)
	if err != nil {
		return nil, err
	}
	return e.newModule(encoded, valid, code), nil
}

// Validate checks a module as Compile does, without compiling it.
func (e *Engine) Validate(ctx context.Context, source []byte) error {
	_, _, err := read(ctx, source)
	return err
}

// read returns a module in the binary format, and decoded and validated.
func read(ctx context.Context, source []byte) (encoded []byte, valid *validate.Module, err error) {
	if IsCompiled(source) {
		return nil, nil, errors.New("this is a compiled file, not WebAssembly; only Engine.Load takes one")
	}
	if encoded = source; text.Is(source) {
		parsed, err := text.Parse(source)
		if err != nil {
			return nil, nil, validationError(err, source)
		}
		encoded = binary.Encode(parsed)
	}
	decoded, err := binary.Decode(encoded)
	if err == nil {
		valid, err = validate.Validate(ctx, decoded)
	}
	if err != nil {
		return nil, nil, validationError(err, source)
	}
	return encoded, valid, nil
}
