package system

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tetratelabs/wazero/sys"
)

// A Config is what a module is granted. The zero value has wazero's defaults.
type Config struct {
	Args   []string
	Env    Env
	Mounts Mounts

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Random         io.Reader

	Walltime           sys.Walltime
	Nanotime           sys.Nanotime
	WalltimeResolution sys.ClockResolution
	NanotimeResolution sys.ClockResolution
	Nanosleep          sys.Nanosleep
	// RealSleep overrides Nanosleep with a sleep in real time, which closing the module ends.
	RealSleep bool
	Osyield   sys.Osyield
}

// An Env lists environment variables in the order in which they were first set.
type Env []variable

type variable struct{ key, value string }

// With returns a copy in which key has the given value.
func (e Env) With(key, value string) Env {
	i := slices.IndexFunc(e, func(v variable) bool { return v.key == key })
	if i < 0 {
		return append(slices.Clip(e), variable{key, value})
	}
	changed := slices.Clone(e)
	changed[i].value = value
	return changed
}

// entries returns the variables as os.Environ does.
func (e Env) entries() []string {
	entries := make([]string, len(e))
	for i, v := range e {
		entries[i] = v.key + "=" + v.value
	}
	return entries
}

func (e Env) check() error {
	for _, v := range e {
		switch {
		case v.key == "":
			return errors.New("empty key")
		case strings.Contains(v.key, "="):
			return errors.New("key contains '=' character")
		case hasNUL(v.key) || hasNUL(v.value):
			return errNUL
		}
	}
	return nil
}

var errNUL = errors.New("contains NUL character")

func hasNUL(s string) bool { return strings.IndexByte(s, 0) >= 0 }

// check finds all that Tamarack would refuse later, and says it in wazero's words.
func (c *Config) check() error {
	if err := c.Env.check(); err != nil {
		return fmt.Errorf("environ invalid: %w", err)
	}
	if slices.ContainsFunc(c.Args, hasNUL) {
		return fmt.Errorf("args invalid: %w", errNUL)
	}
	if c.Walltime != nil && c.WalltimeResolution == 0 {
		return errors.New("invalid Walltime resolution: 0")
	}
	if c.Nanotime != nil && c.NanotimeResolution == 0 {
		return errors.New("invalid Nanotime resolution: 0")
	}
	return c.Mounts.check()
}

// resolutions returns those of the two clocks, be they given or fake.
func (c *Config) resolutions() (wall, monotonic time.Duration) {
	wall = time.Microsecond
	if c.Walltime != nil {
		wall = time.Duration(c.WalltimeResolution)
	}
	monotonic = time.Nanosecond
	if c.Nanotime != nil {
		monotonic = time.Duration(c.NanotimeResolution)
	}
	return wall, monotonic
}
