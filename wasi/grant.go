package wasi

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/system/preview1"
)

const stdioDescriptors = 3

// withDefaults returns c with nothing left to a default.
func (c Config) withDefaults() Config {
	c.MaxDescriptors = cmp.Or(c.MaxDescriptors, defaultMaxDescriptors)
	c.MaxThreads = max(0, cmp.Or(c.MaxThreads, defaultMaxThreads))
	if c.Deterministic {
		c = c.deterministic()
	}
	if c.Clock == nil {
		c.Clock = realClock{}
	}
	if c.Random == nil {
		c.Random = rand.Reader
	}
	return c
}

// newProcess opens what c grants. The caller has filled in c's defaults.
func (c Config) newProcess() (*preview1.Process, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	process := preview1.NewProcess(preview1.Grants{
		Args:                slices.Clone(c.Args),
		Env:                 slices.Clone(c.Env),
		Stdin:               c.Stdin,
		Stdout:              c.Stdout,
		Stderr:              c.Stderr,
		Clock:               c.Clock,
		WallResolution:      c.WallResolution,
		MonotonicResolution: c.MonotonicResolution,
		Sleep:               c.Sleep,
		Yield:               c.Yield,
		Random:              c.Random,
		DirectStdin:         c.DirectStdin,
		Lenient:             c.Lenient,
		MaxDescriptors:      c.MaxDescriptors,
		SteadyStdio:         c.Deterministic,
		Goroutine:           func() uintptr { return uintptr(goabi.Current()) },
	})
	if err := c.grantMounts(process); err != nil {
		return nil, errors.Join(err, process.Close())
	}
	for _, listener := range c.Listeners {
		_ = process.Listen(listener) // check has found room
	}
	process.EndGrants()
	return process, nil
}

func (c Config) closeListeners() {
	for _, listener := range c.Listeners {
		if listener != nil {
			_ = listener.Close() // it has served nobody
		}
	}
}

func (c Config) check() error {
	if i := slices.IndexFunc(c.Args, hasNUL); i >= 0 {
		return fmt.Errorf("argument %d contains a NUL byte", i)
	}
	for i, entry := range c.Env {
		if hasNUL(entry) || !strings.Contains(entry, "=") {
			return fmt.Errorf("environment entry %d must be NAME=value, with no NUL byte", i)
		}
	}
	if i := slices.Index(c.Listeners, nil); i >= 0 {
		return fmt.Errorf("listener %d is nil", i)
	}
	if c.Deterministic && len(c.Listeners) > 0 {
		return errors.New("a deterministic guest cannot have listening sockets")
	}
	if c.MaxDescriptors < 0 {
		return fmt.Errorf("a limit of %d descriptors is negative", c.MaxDescriptors)
	}
	if needed := stdioDescriptors + len(c.Mounts) + len(c.Listeners); needed > c.MaxDescriptors {
		err := limitError(tamarack.ResourceDescriptors, c.MaxDescriptors, needed)
		return fmt.Errorf("cannot grant stdio, the mounts and the listeners: %w", err)
	}
	return nil
}

func limitError(resource tamarack.Resource, limit, needed int) error {
	return &tamarack.LimitError{Resource: resource, Limit: uint64(limit), Needed: uint64(needed)}
}

func hasNUL(s string) bool { return strings.IndexByte(s, 0) >= 0 }

type realClock struct{}

var clockOrigin = time.Now()

func (realClock) Now() time.Time                         { return time.Now() }
func (realClock) Elapsed() time.Duration                 { return time.Since(clockOrigin) }
func (realClock) After(d time.Duration) <-chan time.Time { return time.After(d) }
