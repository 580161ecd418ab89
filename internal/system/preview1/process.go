// Package preview1 implements the functions of WASI preview 1 on a slice of memory and
// raw argument values. It depends on no engine, which only has to bind [Functions].
//
// Every call checks the addresses of its results before it has any effect, and
// reads each argument from memory once, since another thread may be writing.
//
// Start with process.go, the state of one guest, and lifetime.go, which closes it.
// functions.go lists the functions, adapt.go gives them their types, call.go runs one, and
// memory.go checks its addresses. table.go numbers the open files and descriptor.go checks
// their rights. snapshot.go captures the state for a fork. Each other file implements the
// functions that it is named for.
package preview1

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
	"github.com/tamarack/tamarack/internal/system/iovec"
	"github.com/tamarack/tamarack/internal/system/stream"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

// A Clock is a guest's source of time.
type Clock interface {
	Now() time.Time
	Elapsed() time.Duration
	After(d time.Duration) <-chan time.Time
}

// Grants are what a Process starts with. Only the streams may be nil.
type Grants struct {
	Args, Env      []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Clock          Clock
	Random         io.Reader
	MaxDescriptors int
	// SteadyStdio hides when input arrives, and whether a stream is a terminal.
	SteadyStdio bool
	// Goroutine, if set, returns a number that no other goroutine gets meanwhile; see InCall.
	Goroutine func() uintptr
}

// A Process is the state that the threads of one guest share.
type Process struct {
	args, env   []string
	clock       Clock
	clockLead   atomic.Int64 // keeps a fork's monotonic clock from going back
	descriptors table
	granted     int // descriptors; see EndGrants
	signal      *stream.Signal
	calls       atomic.Int32 // see closedBit
	estate      estate.Estate

	// These are for InCall.
	goroutine  func() uintptr
	lastCaller atomic.Uintptr
	overlapped atomic.Bool // two calls have been under way at once

	randomMu    sync.Mutex
	random      io.Reader
	randomRelay iovec.Relay
}

// NewProcess returns a Process with the three standard descriptors.
func NewProcess(g Grants) *Process {
	p := &Process{args: g.Args, env: g.Env, clock: g.Clock, random: g.Random, signal: new(stream.Signal)}
	p.goroutine = g.Goroutine
	if p.goroutine == nil {
		p.goroutine = func() uintptr { return 0 }
	}
	stdout, stderr := stream.NewOutputs(g.Stdout, g.Stderr, p.signal)
	stdio := &[...]descriptor{
		{stdio: g.Stdin, input: stream.NewInput(g.Stdin, p.signal, &p.estate)},
		{stdio: g.Stdout, output: stdout},
		{stdio: g.Stderr, output: stderr},
	}
	if g.SteadyStdio {
		for i := range stdio {
			stdio[i].stdio = nil // which hides a terminal
		}
		stdio[0].steady = true
		stdio[0].input.ByLine = true
	}
	stdio[0].init(abi.StreamRights&^abi.RightWrite, 0, 0)
	stdio[1].init(abi.StreamRights&^abi.RightRead, 0, 0)
	stdio[2].init(abi.StreamRights&^abi.RightRead, 0, 0)
	p.descriptors.open = append(make([]*descriptor, 0, 8), &stdio[0], &stdio[1], &stdio[2])
	p.descriptors.count = len(stdio)
	p.descriptors.limit = g.MaxDescriptors
	return p
}

// Mount gives the guest dir under the given name. The Process owns dir from
// now on, even if there is no descriptor left for it.
func (p *Process) Mount(name string, dir vfs.Dir, readOnly bool) error {
	d := &descriptor{node: dir, dir: dir, mount: &mount{readOnly}, preopen: name}
	d.entry = p.enlist(dir)
	d.init(abi.DirRights, abi.DirRights|abi.FileRights, 0)
	return p.addGranted(d)
}

// addGranted gives a number to a descriptor that the host has granted, or else closes it.
func (p *Process) addGranted(d *descriptor) error {
	_, err := p.descriptors.add(func() (*descriptor, error) { return d, nil })
	if err == ErrTableFull {
		d.release()
	}
	return err
}
