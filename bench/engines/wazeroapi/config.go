// Package wazeroapi holds what the drivers for wazero and wazy share, so that both engines
// run with the same settings. The two have the same API under different types.
package wazeroapi

import (
	"crypto/rand"
	"io"
	"os"
)

// A RuntimeConfig is either engine's type of that name, C.
type RuntimeConfig[C any] interface {
	WithMemoryCapacityFromMax(bool) C
	WithMemoryLimitPages(uint32) C
	WithDebugInfoEnabled(bool) C
}

// Fastest adds the settings under which one long-running guest is fastest.
func Fastest[C RuntimeConfig[C]](config C) C {
	return config.WithMemoryCapacityFromMax(true).WithDebugInfoEnabled(false)
}

// Limited adds the settings for a server, whose guests may each have maxMemory bytes.
func Limited[C RuntimeConfig[C]](config C, maxMemory uint32) C {
	const pageSize = 64 << 10
	return config.WithMemoryLimitPages(maxMemory / pageSize).WithDebugInfoEnabled(false)
}

// A ModuleConfig is either engine's type of that name, C.
type ModuleConfig[C any] interface {
	WithName(string) C
	WithStartFunctions(...string) C
	WithArgs(...string) C
	WithStdin(io.Reader) C
	WithStdout(io.Writer) C
	WithStderr(io.Writer) C
	WithSysWalltime() C
	WithSysNanotime() C
	WithSysNanosleep() C
	WithRandSource(io.Reader) C
}

// ForCommand gives a guest its arguments and the standard streams of this process.
func ForCommand[C ModuleConfig[C]](config C, args []string) C {
	config = config.WithArgs(args...).WithStdin(os.Stdin).WithStdout(os.Stdout).WithStderr(os.Stderr)
	return withRealWorld(config)
}

// ForPlugin sets up a reactor of which there may be many instances at once.
func ForPlugin[C ModuleConfig[C]](config C) C {
	return withRealWorld(config.WithName("").WithStartFunctions("_initialize"))
}

// withRealWorld replaces the fake clocks and random bytes that these engines have by default.
func withRealWorld[C ModuleConfig[C]](config C) C {
	return config.WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader)
}
