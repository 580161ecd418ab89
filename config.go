package tamarack

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/engine"
	"github.com/tamarack/tamarack/internal/runtime/cache"
	"github.com/tamarack/tamarack/internal/runtime/native"
	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
	"github.com/tamarack/tamarack/wasm"
)

// A Backend is a way to run guest code.
type Backend string

// The backends. The interpreter runs wherever Go does.
const (
	Native      Backend = "native"
	Interpreter Backend = "interpreter"
)

// Backends returns the backends that can run here, fastest first.
func Backends() []Backend {
	if native.Supported() {
		return []Backend{Native, Interpreter}
	}
	return []Backend{Interpreter}
}

// Config holds an engine's settings. Its zero value gives the defaults.
type Config struct {
	// Backend is one of [Backends], by default the first.
	Backend Backend
	// Checked makes native code check its own bounds, stack and interruptions. It is
	// slower, but installs no signal handler and reserves little address space. It is
	// always on outside Linux, and where address space is short. Lazy then has no effect.
	Checked bool
	// SelfPolling makes native code use nothing private to the Go runtime: it counts
	// its own polls, and yields after so many. It implies Checked, and is a little slower
	// still. It is always on under a release of Go whose internals are not as expected.
	SelfPolling bool
	// Features are those that a module may use, such as [wasm.Wasm2], and by default all.
	// A module that uses another is refused with a [*ValidationError].
	Features wasm.Features
	// Concurrent lets any number of calls use a store at once, with any context. They take turns
	// rather than fail with [ErrBusy]: one guest runs at a time, until its call ends, calls a host
	// function or waits on a shared memory. So a guest must expect other calls to come and go
	// during each of its host calls. A guest from C or Rust, with one stack in its memory, does not.
	Concurrent bool
	// IgnoreCancel lets a call go on when its context is done, so that the context only carries
	// values to host functions. Closing the instance or its store still stops the guest.
	IgnoreCancel bool
	// Limits bound each store, unless [Engine.NewStoreWith] gives it others.
	Limits Limits
	// MaxInstances, if not zero, bounds the instances in all of the engine's
	// stores together, until they are freed. One more is a [*LimitError].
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
	// takes several times as long. It serves to find faults in the compiler, and
	// leaves the cache unused.
	CheckCompiler bool
	// Lazy lets Compile return once a module is validated. Its functions are then
	// compiled in the background, and at once when they are first called, which
	// suits a program that runs a large module once. See [Module.Wait].
	Lazy bool
	// CompileMemory bounds the bytes that a module's compiled code and the work on its
	// largest function take together: 1 GiB by default, or [NoLimit]. Beyond that the
	// error is a [*ComplexityError]. Large functions take turns, so that more processors
	// add at most a quarter.
	CompileMemory uint64
	// PerfMap lists all native code in /tmp/perf-PID.map, from which Linux perf takes the
	// names of guest functions. The file stays after the process, and no code is freed.
	PerfMap bool
	// CacheDir, if set, is a folder in which Compile keeps native code and looks
	// for it. Any number of engines and processes may share it, and it may be
	// deleted at any time. Whoever can write to it can run code in this process.
	// If it cannot be read or written, Compile does without.
	CacheDir string
	// CacheLimit bounds the bytes in CacheDir: 1 GiB by default. Code unused for
	// longest goes first.
	CacheLimit int64
}

const defaultCacheLimit = 1 << 30

func (c Config) withDefaults() Config {
	c.Backend = cmp.Or(c.Backend, Backends()[0])
	if c.Backend == Native {
		c = c.inMode(max(c.mode(), native.BestMode()))
	} else {
		c.Checked, c.SelfPolling = false, false
	}
	c.Features = cmp.Or(c.Features, wasm.AllFeatures)
	c.Limits = c.Limits.or(defaultLimits)
	c.CompileMemory = cmp.Or(c.CompileMemory, uint64(budget.DefaultLimit))
	c.CacheLimit = cmp.Or(c.CacheLimit, defaultCacheLimit)
	return c
}

// mode returns the kind of native code that c asks for.
func (c Config) mode() fiber.Mode {
	switch {
	case c.SelfPolling:
		return fiber.SelfPolling
	case c.Checked:
		return fiber.Checked
	}
	return fiber.Guarded
}

func (c Config) inMode(mode fiber.Mode) Config {
	c.Checked = mode != fiber.Guarded
	c.SelfPolling = mode == fiber.SelfPolling
	return c
}

func (c Config) check() error {
	available := Backends()
	hasPerf := c.Backend == Native && runtime.GOOS == "linux"
	switch {
	case !slices.Contains(available, c.Backend):
		return fmt.Errorf("backend %q is not available on this %s/%s machine, which has %q",
			c.Backend, runtime.GOOS, runtime.GOARCH, available)
	case !wasm.AllFeatures.Has(c.Features):
		return fmt.Errorf("unknown features %v", c.Features&^wasm.AllFeatures)
	case c.MaxInstances < 0:
		return fmt.Errorf("a limit of %d instances is negative", c.MaxInstances)
	case c.CacheLimit < 0:
		return fmt.Errorf("a cache limit of %d bytes is negative", c.CacheLimit)
	case c.PerfMap && !hasPerf:
		return fmt.Errorf("a perf map needs the %s backend on Linux", Native)
	}
	return c.Limits.check()
}

// settings returns the part of c that decides which code a module gets.
func (c Config) settings() engine.Settings {
	return engine.Settings{
		Native:    c.Backend == Native,
		Mode:      c.mode(),
		Semantics: translate.Semantics{Fuel: c.Fuel != 0, Deterministic: c.Deterministic},
		Refused:   wasm.AllFeatures &^ c.Features,
		Memory:    budget.Limit(c.CompileMemory),
		Verify:    c.CheckCompiler,
		Lazy:      c.Lazy,
		PerfMap:   c.PerfMap,
		Cache:     cache.Cache{Dir: c.CacheDir, Limit: c.CacheLimit},
	}
}
