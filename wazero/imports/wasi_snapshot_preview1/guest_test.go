package wasi_snapshot_preview1_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	wasi "github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/internal/wasmtest"
)

// The errnos that the tests expect.
const (
	errAgain         = 6
	errBadDescriptor = 8
	errFault         = 21
	errNoEntry       = 44
	errNoFunction    = 52
	errNotPermitted  = 63
	errReadOnly      = 69
	errCrossDevice   = 75
)

// Flags and rights.
const (
	followLinks = 1
	create      = 1
	truncate    = 8
	appendMode  = 1
	nonblock    = 4
	mayRead     = 1 << 1
	mayWrite    = 1 << 6
	allRights   = -1
)

// The clocks.
const (
	realtime = iota
	monotonic
)

// Where a guest has results and events written. Arguments follow.
const (
	resultAt = 0
	eventsAt = 128
	freeFrom = 256
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRuntime(t testing.TB) wazero.Runtime {
	r := wazero.NewRuntime(t.Context())
	t.Cleanup(func() { must(t, r.Close(context.Background())) })
	return r
}

// repeater is a function that makes a call until that fails, or a global has counted down.
const repeater = `(func (export "repeat %s") %s (local $errno i32)
	(loop
		%s local.set $errno
		(global.set $left (i32.sub (global.get $left) (i32.const 1)))
		(br_if 0 (select (i32.const 0) (global.get $left) (local.get $errno))))
	local.get $errno)
`

// forwarder returns a module that imports each WASI function from the given module, and exports
// one of the same name that calls it. It also exports a repeater for each.
func forwarder(t testing.TB, r wazero.Runtime, from string) []byte {
	compiled, err := wasi.NewBuilder(r).Compile(t.Context())
	must(t, err)
	var imports, funcs strings.Builder
	for name, f := range compiled.ExportedFunctions() {
		var signature, call string
		for i, typ := range f.ParamTypes() {
			signature += "(param " + api.ValueTypeName(typ) + ")"
			call += fmt.Sprintf("local.get %d ", i)
		}
		signature += strings.Repeat("(result i32)", len(f.ResultTypes()))
		call += "call $" + name
		fmt.Fprintf(&imports, "(import %q %q (func $%[2]s %s))\n", from, name, signature)
		fmt.Fprintf(&funcs, "(func (export %q) %s %s)\n", name, signature, call)
		if len(f.ResultTypes()) > 0 {
			fmt.Fprintf(&funcs, repeater, name, signature, call)
		}
	}
	return wasmtest.Binary(t, "(module "+imports.String()+`(memory 4) (global $left (export "left") (mut i32) (i32.const 0))`+funcs.String()+")")
}

// A guest makes WASI calls from a module.
type guest struct {
	testing.TB
	module api.Module
	free   uint32
}

func newGuest(t testing.TB, config wazero.ModuleConfig) *guest {
	return newGuestWith(t.Context(), t, config)
}

func newGuestWith(ctx context.Context, t testing.TB, config wazero.ModuleConfig) *guest {
	r := newRuntime(t)
	wasi.MustInstantiate(ctx, r)
	module, err := r.InstantiateWithConfig(ctx, forwarder(t, r, wasi.ModuleName), config)
	must(t, err)
	return &guest{t, module, freeFrom}
}

func mounting(t testing.TB, mounts wazero.FSConfig) *guest {
	return newGuest(t, wazero.NewModuleConfig().WithFSConfig(mounts))
}

func (g *guest) put(data []byte) uint64 {
	at := g.free
	if !g.module.Memory().Write(at, data) {
		g.Fatal("the memory is full")
	}
	g.free += uint32(len(data))
	return uint64(at)
}

func (g *guest) text(at uint64, size int) string {
	data, _ := g.module.Memory().Read(uint32(at), uint32(size))
	return string(data)
}

func (g *guest) uint64At(at uint32) uint64 {
	value, _ := g.module.Memory().ReadUint64Le(at)
	return value
}

// A buffer is passed as an array of one iovec.
type buffer string

// stack passes a string as its address and length.
func (g *guest) stack(args ...any) (stack []uint64) {
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			stack = append(stack, uint64(arg))
		case uint64:
			stack = append(stack, arg)
		case string:
			stack = append(stack, g.put([]byte(arg)), uint64(len(arg)))
		case buffer:
			iovec := g.put([]byte(arg)) | uint64(len(arg))<<32
			stack = append(stack, g.put(binary.LittleEndian.AppendUint64(nil, iovec)), 1)
		}
	}
	return stack
}

// want makes a call, checks its errno and returns its 32-bit result.
func (g *guest) want(errno uint64, name string, args ...any) int {
	g.Helper()
	results, err := g.module.ExportedFunction(name).Call(g.Context(), g.stack(args...)...)
	must(g, err)
	if got := uint64(uint32(results[0])); got != errno {
		g.Errorf("%s%v gave errno %d, want %d", name, args, got, errno)
	}
	return int(uint32(g.uint64At(resultAt)))
}

func (g *guest) open(errno uint64, dir int, path string, flags, rights int) (fd int) {
	g.Helper()
	return g.want(errno, "path_open", dir, followLinks, path, flags, rights, 0, 0, resultAt)
}

func (g *guest) write(errno uint64, fd int, text string) {
	g.Helper()
	g.want(errno, "fd_write", fd, buffer(text), resultAt)
}

// wantRead reads, at an offset if one is given.
func (g *guest) wantRead(want string, fd int, offset ...int) {
	g.Helper()
	at := uint64(g.free)
	room := buffer(make([]byte, 64))
	var n int
	if len(offset) == 0 {
		n = g.want(0, "fd_read", fd, room, resultAt)
	} else {
		n = g.want(0, "fd_pread", fd, room, offset[0], resultAt)
	}
	if got := g.text(at, n); got != want {
		g.Errorf("read %q, want %q", got, want)
	}
}

func (g *guest) now(clock int) uint64 {
	g.want(0, "clock_time_get", clock, 0, resultAt)
	return g.uint64At(resultAt)
}

// The kinds of subscription, which are also their user data.
const (
	onClock = iota
	onInput
)

// subscriptions returns the arguments of a poll_oneoff with a timeout, which also waits for
// the given descriptors.
func (g *guest) subscriptions(timeout time.Duration, fds ...int) []any {
	records := []uint64{onClock, onClock, monotonic, uint64(timeout), 0, 0}
	for _, fd := range fds {
		records = append(records, onInput, onInput, uint64(fd), 0, 0, 0)
	}
	data, err := binary.Append(nil, binary.LittleEndian, records)
	must(g, err)
	return []any{g.put(data), eventsAt, 1 + len(fds), resultAt}
}

// poll reports whether there was input.
func (g *guest) poll(timeout time.Duration, fds ...int) bool {
	g.Helper()
	events := g.want(0, "poll_oneoff", g.subscriptions(timeout, fds...)...)
	return g.uint64At(eventsAt+32*uint32(events-1)) == onInput
}

// list returns the inodes of a directory's entries, without "." and "..".
func (g *guest) list(fd int) map[string]uint64 {
	g.Helper()
	const headerSize = 24
	at := uint64(g.free)
	size := g.want(0, "fd_readdir", fd, string(make([]byte, 1024)), 0, resultAt)
	entries := map[string]uint64{}
	for end := at + uint64(size); at < end; {
		length := uint32(g.uint64At(uint32(at) + 16))
		entries[g.text(at+headerSize, int(length))] = g.uint64At(uint32(at) + 8)
		at += headerSize + uint64(length)
	}
	delete(entries, ".")
	delete(entries, "..")
	return entries
}
