package wazero

import (
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/tetratelabs/wazero/internal/system"
	"github.com/tetratelabs/wazero/sys"
)

// A ModuleConfig says what an instance is called, how it starts, and what it sees of the
// outside world. By default that is nothing: even its clocks and random numbers are fake.
//
// A ModuleConfig never changes. Each method returns a copy with one change, so one may serve
// many instances at once. Only [NewModuleConfig] makes one.
type ModuleConfig interface {
	// WithArgs sets the command line, starting with the program's name. Instantiating fails if
	// an argument contains a NUL.
	WithArgs(...string) ModuleConfig
	// WithEnv sets an environment variable. Instantiating fails if the key is empty or contains
	// "=", or if either string contains a NUL.
	WithEnv(key, value string) ModuleConfig
	// WithFS mounts a file system at "/", in place of all other mounts.
	WithFS(fs.FS) ModuleConfig
	// WithFSConfig sets the mounts. By default there are none.
	WithFSConfig(FSConfig) ModuleConfig
	// WithName sets the name by which other modules import the instance. The default is the
	// one in the module's name section. Any number of instances may have the empty name.
	WithName(string) ModuleConfig
	// WithStartFunctions sets the exports that instantiating calls, in order. Those that do not
	// exist are skipped. The default is "_start".
	WithStartFunctions(...string) ModuleConfig
	// WithStderr sets standard error, which is discarded by default. It is never closed.
	WithStderr(io.Writer) ModuleConfig
	// WithStdin sets standard input, which is empty by default. It is never closed.
	WithStdin(io.Reader) ModuleConfig
	// WithStdout sets standard output, which is discarded by default. It is never closed.
	WithStdout(io.Writer) ModuleConfig
	// WithWalltime sets the clock that tells the time of day. The default starts at the
	// beginning of 2022, and each reading advances it by a millisecond.
	WithWalltime(sys.Walltime, sys.ClockResolution) ModuleConfig
	// WithSysWalltime uses the host's time of day.
	WithSysWalltime() ModuleConfig
	// WithNanotime sets the monotonic clock. The default starts at zero, and each reading
	// advances it by a millisecond.
	WithNanotime(sys.Nanotime, sys.ClockResolution) ModuleConfig
	// WithSysNanotime uses the host's monotonic clock.
	WithSysNanotime() ModuleConfig
	// WithNanosleep sets how a guest sleeps. By default it wakes at once.
	WithNanosleep(sys.Nanosleep) ModuleConfig
	// WithOsyield sets what a guest's sched_yield does. By default that is nothing.
	WithOsyield(sys.Osyield) ModuleConfig
	// WithSysNanosleep makes a guest sleep in real time.
	WithSysNanosleep() ModuleConfig
	// WithRandSource sets the source of random bytes, such as crypto/rand.Reader. The default
	// gives every instance the same bytes.
	WithRandSource(io.Reader) ModuleConfig
}

// Each method of a moduleConfig starts with a copy, which shares its slices. So none is
// changed in place.
type moduleConfig struct {
	name           string
	hasName        bool
	startFunctions []string
	system         system.Config
}

var defaultStartFunctions = []string{"_start"}

// NewModuleConfig returns the defaults.
func NewModuleConfig() ModuleConfig { return &moduleConfig{startFunctions: defaultStartFunctions} }

// with returns a copy that change has been applied to.
func (c *moduleConfig) with(change func(*moduleConfig)) ModuleConfig {
	changed := *c
	change(&changed)
	return &changed
}

func (c *moduleConfig) WithName(name string) ModuleConfig {
	return c.with(func(c *moduleConfig) {
		c.name = name
		c.hasName = true
	})
}

func (c *moduleConfig) WithStartFunctions(names ...string) ModuleConfig {
	return c.with(func(c *moduleConfig) { c.startFunctions = slices.Clone(names) })
}

func (c *moduleConfig) WithArgs(args ...string) ModuleConfig {
	return c.with(func(c *moduleConfig) { c.system.Args = slices.Clone(args) })
}

func (c *moduleConfig) WithEnv(key, value string) ModuleConfig {
	return c.with(func(c *moduleConfig) { c.system.Env = c.system.Env.With(key, value) })
}

func (c *moduleConfig) WithFS(fsys fs.FS) ModuleConfig {
	return c.WithFSConfig(NewFSConfig().WithFSMount(fsys, ""))
}

func (c *moduleConfig) WithFSConfig(config FSConfig) ModuleConfig {
	var mounts system.Mounts
	if own, ok := config.(*fsConfig); ok {
		mounts = own.mounts
	}
	return c.with(func(c *moduleConfig) { c.system.Mounts = mounts })
}

func (c *moduleConfig) WithStdin(stdin io.Reader) ModuleConfig {
	return c.with(func(c *moduleConfig) { c.system.Stdin = stdin })
}

func (c *moduleConfig) WithStdout(stdout io.Writer) ModuleConfig {
	return c.with(func(c *moduleConfig) { c.system.Stdout = stdout })
}

func (c *moduleConfig) WithStderr(stderr io.Writer) ModuleConfig {
	return c.with(func(c *moduleConfig) { c.system.Stderr = stderr })
}

func (c *moduleConfig) WithRandSource(source io.Reader) ModuleConfig {
	return c.with(func(c *moduleConfig) { c.system.Random = source })
}

func (c *moduleConfig) WithWalltime(clock sys.Walltime, resolution sys.ClockResolution) ModuleConfig {
	return c.with(func(c *moduleConfig) {
		c.system.Walltime = clock
		c.system.WalltimeResolution = resolution
	})
}

func (c *moduleConfig) WithSysWalltime() ModuleConfig {
	return c.WithWalltime(system.HostWalltime, sys.ClockResolution(time.Microsecond))
}

func (c *moduleConfig) WithNanotime(clock sys.Nanotime, resolution sys.ClockResolution) ModuleConfig {
	return c.with(func(c *moduleConfig) {
		c.system.Nanotime = clock
		c.system.NanotimeResolution = resolution
	})
}

func (c *moduleConfig) WithSysNanotime() ModuleConfig {
	return c.WithNanotime(system.HostNanotime, sys.ClockResolution(time.Nanosecond))
}

func (c *moduleConfig) WithNanosleep(sleep sys.Nanosleep) ModuleConfig {
	return c.with(func(c *moduleConfig) {
		c.system.Nanosleep = sleep
		c.system.RealSleep = false
	})
}

func (c *moduleConfig) WithSysNanosleep() ModuleConfig {
	return c.with(func(c *moduleConfig) { c.system.RealSleep = true })
}

func (c *moduleConfig) WithOsyield(yield sys.Osyield) ModuleConfig {
	return c.with(func(c *moduleConfig) { c.system.Osyield = yield })
}
