// Package system holds what one module sees of the outside world, and grants that to
// Tamarack's WASI.
//
// config.go and mounts.go have what a ModuleConfig collects, and context.go makes a wasi.System
// of it. clock.go and streams.go supply wazero's defaults, and listeners.go opens sockets.
package system

import (
	"context"
	"io"
	"math"
	"net"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental/sys"
)

// A Context is one module's view of the outside world. It is safe for concurrent use.
type Context struct {
	config *Config
	random fakeRandom
	system atomic.Pointer[wasi.System] // nil until the module first calls WASI

	mu        sync.Mutex // orders the making of system and Close
	closed    bool
	listeners []net.Listener // until system takes them over
	stopPolls *atomic.Bool   // of a polledReader, or nil
}

// New checks config, which must not change afterwards, and opens the listeners that ctx asks
// for.
func New(ctx context.Context, config *Config) (*Context, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	listeners, err := listen(ctx)
	if err != nil {
		return nil, err
	}
	return &Context{config: config, listeners: listeners}, nil
}

// Of returns the Context of a module that a Runtime has made.
func Of(m api.Module) *Context { return m.(interface{ System() *Context }).System() }

// Stdout returns the module's standard output.
func (c *Context) Stdout() io.Writer { return orDiscard(c.config.Stdout) }

// Stderr returns the module's standard error.
func (c *Context) Stderr() io.Writer { return orDiscard(c.config.Stderr) }

func orDiscard(w io.Writer) io.Writer {
	if w == nil {
		return io.Discard
	}
	return w
}

// Random returns the module's source of random bytes.
func (c *Context) Random() io.Reader {
	if c.config.Random == nil {
		return &c.random
	}
	return c.config.Random
}

// WASI returns the module's system. After Close, either it or the system's calls fail with
// [tamarack.ErrClosed].
func (c *Context) WASI() (*wasi.System, error) {
	if system := c.system.Load(); system != nil {
		return system, nil
	}
	return c.makeSystem()
}

func (c *Context) makeSystem() (*wasi.System, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if system := c.system.Load(); system != nil {
		return system, nil
	}
	if c.closed {
		return nil, tamarack.ErrClosed
	}
	system, err := wasi.New(c.grants())
	c.listeners = nil
	c.system.Store(system)
	return system, err
}

// grants returns what the system is made from. The caller holds mu.
func (c *Context) grants() wasi.Config {
	config := c.config
	grants := wasi.Config{
		Args:           config.Args,
		Env:            config.Env.entries(),
		Stdin:          config.Stdin,
		DirectStdin:    true,
		Stdout:         config.Stdout,
		Stderr:         config.Stderr,
		Mounts:         config.Mounts.grants(),
		Listeners:      c.listeners,
		Clock:          &clock{walltime: config.Walltime, nanotime: config.Nanotime},
		Sleep:          config.sleeper(),
		Yield:          config.Osyield,
		Random:         c.Random(),
		Lenient:        true,
		MaxDescriptors: math.MaxInt32,
	}
	grants.WallResolution, grants.MonotonicResolution = config.resolutions()
	if grants.Yield == nil {
		grants.Yield = func() {}
	}
	if pollable, ok := config.Stdin.(sys.Pollable); ok {
		c.stopPolls = new(atomic.Bool)
		grants.Stdin = polledReader{config.Stdin, pollable, c.stopPolls}
		grants.DirectStdin = false
	}
	return grants
}

// Close closes the module's files and sockets, and ends its WASI calls that are waiting. It
// does not wait for those that are in the host's code, so it may be called from there.
func (c *Context) Close() error {
	c.mu.Lock()
	c.closed = true
	closeAll(c.listeners)
	c.listeners = nil
	if c.stopPolls != nil {
		c.stopPolls.Store(true)
	}
	c.mu.Unlock()
	if system := c.system.Load(); system != nil {
		return system.Abandon()
	}
	return nil
}
