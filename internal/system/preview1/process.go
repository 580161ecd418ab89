// Package preview1 implements the functions of WASI preview 1 on a slice of memory and
// raw argument values. It depends on no engine, which only has to bind [Functions].
//
// Every call checks the addresses of its results before it has any effect, and
// reads each argument from memory once, since another thread may be writing.
//
// Start with process.go, the state of one guest, and lifetime.go, which closes it.
// functions.go lists the functions, adapt.go gives them their types, call.go runs one, solo.go
// spares most reads and writes their locks, and memory.go checks addresses. table.go numbers the open files and descriptor.go checks
// their rights, and mount.go has what the descriptors beneath one directory share. snapshot.go
// captures the state for a fork. Each other file implements the functions that it is named for.
package preview1

import (
	"io"
	"os"
	"runtime"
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

// Grants are what a Process starts with. Clock and Random must be set.
type Grants struct {
	Args, Env      []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Clock          Clock
	Random         io.Reader
	MaxDescriptors int
	// The resolutions are what the guest is told about Clock. They are at least a nanosecond.
	WallResolution, MonotonicResolution time.Duration
	// Sleep, if set, replaces Clock.After for a guest that waits for nothing but time.
	Sleep func(time.Duration)
	// Yield, if set, replaces runtime.Gosched.
	Yield func()
	// DirectStdin is [stream.Input.Direct].
	DirectStdin bool
	// Lenient relaxes the rules, as the public Config of the same name lists.
	Lenient bool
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
	calls       atomic.Int64 // see closedBit
	estate      estate.Estate

	// These are for solo calls.
	covering   sync.Mutex
	covered    *descriptor // what cover has taken
	soloVector vector

	// These are as in Grants.
	wallResolution, monotonicResolution time.Duration
	sleep                               func(time.Duration)
	yield                               func()
	lenient                             bool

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
	p := &Process{
		args:                g.Args,
		env:                 g.Env,
		clock:               g.Clock,
		random:              g.Random,
		signal:              new(stream.Signal),
		wallResolution:      g.WallResolution,
		monotonicResolution: g.MonotonicResolution,
		sleep:               g.Sleep,
		yield:               g.Yield,
		lenient:             g.Lenient,
		goroutine:           g.Goroutine,
	}
	p.randomRelay.InPlace = keepsNothing(g.Random)
	if p.yield == nil {
		p.yield = runtime.Gosched
	}
	if p.goroutine == nil {
		p.goroutine = func() uintptr { return 0 }
	}
	stdout, stderr := stream.NewOutputs(g.Stdout, g.Stderr, p.signal)
	stdio := &[...]descriptor{
		{stdio: g.Stdin, input: stream.NewInput(g.Stdin, p.signal, &p.estate)},
		{stdio: g.Stdout, output: stdout},
		{stdio: g.Stderr, output: stderr},
	}
	stdio[0].input.Direct = g.DirectStdin
	if g.SteadyStdio {
		for i := range stdio {
			stdio[i].stdio = nil // which hides a terminal
		}
		stdio[0].steady = true
		stdio[0].input.ByLine = true
	}
	p.initStdio(&stdio[0], abi.WriteRights)
	p.initStdio(&stdio[1], abi.RightRead)
	p.initStdio(&stdio[2], abi.RightRead)
	p.descriptors.init(stdio, g.MaxDescriptors)
	return p
}

// initStdio gives a standard stream all of its rights but some. A lenient Process shows one
// that is a regular file as that.
func (p *Process) initStdio(d *descriptor, withheld abi.Rights) {
	rights := abi.StreamRights
	if file, ok := d.stdio.(*os.File); ok && p.lenient && isRegular(file) {
		d.file = vfs.Borrow(file)
		d.node = d.file
		d.input = nil
		d.output = nil
		rights = abi.FileRights &^ abi.RightSetTimes
	}
	d.init(rights&^withheld, 0, 0)
}

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// addGranted gives a number to a descriptor that the host has granted, or else closes it.
func (p *Process) addGranted(d *descriptor) error {
	_, err := p.descriptors.add(func() (*descriptor, error) { return d, nil })
	if err == ErrTableFull {
		d.release()
	}
	return err
}
