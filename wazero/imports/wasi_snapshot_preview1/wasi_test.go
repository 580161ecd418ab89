package wasi_snapshot_preview1_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental/sock"
	experimentalsys "github.com/tetratelabs/wazero/experimental/sys"
	wasi "github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/internal/wasmtest"
	"github.com/tetratelabs/wazero/sys"
)

func TestEveryValueIsNamed(t *testing.T) {
	compiled, err := wasi.NewBuilder(newRuntime(t)).Compile(t.Context())
	must(t, err)
	functions := compiled.ExportedFunctions()
	if len(functions) != 46 {
		t.Errorf("there are %d functions", len(functions))
	}
	for name, f := range functions {
		if len(f.ParamNames()) != len(f.ParamTypes()) || len(f.ResultNames()) != len(f.ResultTypes()) {
			t.Errorf("%s has the names %v and %v", name, f.ParamNames(), f.ResultNames())
		}
	}
	if names := functions["fd_write"].ParamNames(); !slices.Equal(names, []string{"fd", "iovs", "iovs_len", "result.nwritten"}) {
		t.Errorf("fd_write has %v", names)
	}
}

func TestArgsAndEnv(t *testing.T) {
	base := wazero.NewModuleConfig().WithArgs("prog", "").WithEnv("A", "1").WithEnv("B", "x=y")
	changed := base.WithEnv("A", "2").WithEnv("C", "")
	for config, wantEnv := range map[wazero.ModuleConfig]string{base: "A=1\x00B=x=y\x00", changed: "A=2\x00B=x=y\x00C=\x00"} {
		g := newGuest(t, config)
		for kind, want := range map[string]string{"args": "prog\x00\x00", "environ": wantEnv} {
			size := g.want(0, kind+"_sizes_get", eventsAt, resultAt)
			g.want(0, kind+"_get", eventsAt, freeFrom)
			if got := g.text(freeFrom, size); got != want {
				t.Errorf("%s is %q, want %q", kind, got, want)
			}
		}
	}
}

func TestInvalidConfigs(t *testing.T) {
	r := newRuntime(t)
	config := wazero.NewModuleConfig()
	for want, config := range map[string]wazero.ModuleConfig{
		"args invalid: contains NUL character":        config.WithArgs("a\x00"),
		"environ invalid: contains NUL character":     config.WithEnv("a", "\x00"),
		"environ invalid: empty key":                  config.WithEnv("", "a"),
		"environ invalid: key contains '=' character": config.WithEnv("a=", "a"),
		"invalid Walltime resolution: 0":              config.WithWalltime(func() (int64, int32) { return 0, 0 }, 0),
		"invalid Nanotime resolution: 0":              config.WithNanotime(func() int64 { return 0 }, 0),
	} {
		if _, err := r.InstantiateWithConfig(t.Context(), wasmtest.Binary(t, "(module)"), config); err == nil || err.Error() != want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheDefaultWorldIsFake(t *testing.T) {
	g := newGuest(t, wazero.NewModuleConfig())
	epoch := uint64(time.Date(2022, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano())
	g.poll(time.Hour)
	got := []uint64{g.now(realtime), g.now(realtime), g.now(monotonic), g.now(monotonic)}
	if want := []uint64{epoch, epoch + 1e6, 0, 1e6}; !slices.Equal(got, want) {
		t.Errorf("the clocks read %v, want %v", got, want)
	}
	if g.want(0, "clock_res_get", realtime, resultAt) != 1000 || g.want(0, "clock_res_get", monotonic, resultAt) != 1 {
		t.Error("the resolutions are wrong")
	}
	want := make([]byte, 100_003)
	_, _ = rand.New(rand.NewSource(42)).Read(want)
	g.want(0, "random_get", freeFrom, 3)
	g.want(0, "random_get", freeFrom+3, len(want)-3)
	if g.text(freeFrom, len(want)) != string(want) {
		t.Error("the random bytes are not wazero's")
	}
	g.wantRead("", 0)
	g.write(0, 1, "discarded")
	g.want(0, "sched_yield")
	g.want(errBadDescriptor, "fd_prestat_get", 3, resultAt)
}

func TestGivenClocksAndHooks(t *testing.T) {
	var slept int64
	yields := 0
	g := newGuest(t, wazero.NewModuleConfig().
		WithWalltime(func() (int64, int32) { return 1, 2 }, 3).
		WithNanotime(func() int64 { return 4 }, 5).
		WithSysNanosleep().
		WithNanosleep(func(ns int64) { slept += ns }).
		WithOsyield(func() { yields++ }).
		WithRandSource(strings.NewReader("\x06\x00\x00\x00")))
	g.poll(time.Hour)
	g.want(0, "sched_yield")
	got := []int{
		int(g.now(realtime)), g.want(0, "clock_res_get", realtime, resultAt),
		int(g.now(monotonic)), g.want(0, "clock_res_get", monotonic, resultAt),
		g.want(0, "random_get", resultAt, 4), int(slept / int64(time.Hour)), yields,
	}
	if want := []int{1e9 + 2, 3, 4, 5, 6, 1, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHostClocks(t *testing.T) {
	g := newGuest(t, wazero.NewModuleConfig().WithSysWalltime().WithSysNanotime().WithSysNanosleep())
	start := g.now(monotonic)
	g.poll(20 * time.Millisecond)
	if elapsed := time.Duration(g.now(monotonic) - start); elapsed < 20*time.Millisecond {
		t.Errorf("a sleep took %v", elapsed)
	}
	if now := time.Unix(0, int64(g.now(realtime))); time.Since(now).Abs() > time.Hour {
		t.Errorf("the time is %v", now)
	}
}

func newPipe(t testing.TB) (r, w *os.File) {
	r, w, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(w.Close(), r.Close())) })
	return r, w
}

func TestWaitingForInputTakesRealTime(t *testing.T) {
	r, w := newPipe(t)
	g := newGuest(t, wazero.NewModuleConfig().WithStdin(r))
	const timeout = 20 * time.Millisecond
	if g.poll(timeout, 0) {
		t.Error("an empty pipe is ready")
	}
	if fake := time.Duration(g.now(monotonic)); fake < timeout {
		t.Errorf("the fake clock reads %v after the wait", fake)
	}
	g.want(0, "fd_fdstat_set_flags", 0, nonblock)
	g.want(errAgain, "fd_read", 0, buffer("...."), resultAt)
	// On Windows, the read after a poll of a pipe may bring only the first byte.
	time.AfterFunc(timeout, func() { _, _ = w.WriteString("i") })
	if !g.poll(time.Hour, 0) {
		t.Error("the input was missed")
	}
	g.wantRead("i", 0)
}

type pollableInput struct {
	io.Reader
	ready atomic.Bool
}

func (p *pollableInput) Poll(experimentalsys.Pflag, int32) (bool, experimentalsys.Errno) {
	time.Sleep(time.Millisecond)
	return p.ready.Load(), 0
}

func TestPollableStdin(t *testing.T) {
	stdin := &pollableInput{Reader: strings.NewReader("x")}
	g := newGuest(t, wazero.NewModuleConfig().WithStdin(stdin))
	if g.poll(10*time.Millisecond, 0) {
		t.Error("the input is ready too early")
	}
	stdin.ready.Store(true)
	if !g.poll(time.Hour, 0) {
		t.Error("the input was missed")
	}
	g.wantRead("x", 0)
}

func TestStdioThatIsAFile(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "file"))
	must(t, err)
	g := newGuest(t, wazero.NewModuleConfig().WithStdin(file).WithStdout(file))
	g.write(0, 1, "content")
	g.want(0, "fd_sync", 1)
	g.want(0, "fd_sync", 2)
	g.want(0, "fd_seek", 0, 3, io.SeekStart, resultAt)
	g.wantRead("tent", 0)
	g.want(0, "fd_close", 0)
	must(t, g.module.Close(t.Context()))
	must(t, file.Close()) // so it was still open
}

func TestExitClosesTheModule(t *testing.T) {
	for _, code := range []uint32{0, 7} {
		g := newGuest(t, wazero.NewModuleConfig())
		_, err := g.module.ExportedFunction("proc_exit").Call(t.Context(), uint64(code))
		if exit, ok := err.(*sys.ExitError); !ok || exit.ExitCode() != code || !g.module.IsClosed() {
			t.Errorf("exiting with %d gave %v", code, err)
		}
	}
}

func TestExportedUnderAnotherNameAndWrapped(t *testing.T) {
	r := newRuntime(t)
	compiled, err := wasi.NewBuilder(r).Compile(t.Context())
	must(t, err)
	builder := r.NewHostModuleBuilder("wasi_unstable")
	wasi.NewFunctionExporter().ExportFunctions(builder)
	var called []string
	for _, name := range []string{"fd_write", "proc_exit"} {
		original := compiled.ExportedFunctions()[name]
		builder.NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(func(ctx context.Context, m api.Module, stack []uint64) {
			called = append(called, name)
			original.GoFunction().(api.GoModuleFunction).Call(ctx, m, stack)
		}), original.ParamTypes(), original.ResultTypes()).Export(name)
	}
	_, err = builder.Instantiate(t.Context())
	must(t, err)
	var stdout bytes.Buffer
	config := wazero.NewModuleConfig().WithStdout(&stdout).WithStdin(strings.NewReader("in"))
	module, err := r.InstantiateWithConfig(t.Context(), forwarder(t, r, "wasi_unstable"), config)
	must(t, err)

	g := &guest{t, module, freeFrom}
	g.wantRead("in", 0)
	g.write(0, 1, "out")
	_, err = module.ExportedFunction("proc_exit").Call(t.Context(), 3)
	if exit, ok := err.(*sys.ExitError); !ok || exit.ExitCode() != 3 {
		t.Errorf("the exit gave %v", err)
	}
	if stdout.String() != "out" || len(called) != 2 {
		t.Errorf("the output is %q, after the calls %v", &stdout, called)
	}
}

func TestModuleWithoutMemory(t *testing.T) {
	r := newRuntime(t)
	wasi.MustInstantiate(t.Context(), r)
	module, err := r.Instantiate(t.Context(), wasmtest.Binary(t, `(module
		(import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
		(func (export "random") (result i32) (call $random (i32.const 0) (i32.const 1))))`))
	must(t, err)
	if results, err := module.ExportedFunction("random").Call(t.Context()); err != nil || results[0] != errFault {
		t.Errorf("got %v and %v", results, err)
	}
}

// A gate is a stream that blocks until it is released.
type gate struct{ entered, released chan struct{} }

func (g gate) Read(p []byte) (int, error) { return g.Write(p) }

func (g gate) Write(p []byte) (int, error) {
	close(g.entered)
	<-g.released
	return len(p), nil
}

func TestABlockedCallHoldsUpNeitherOthersNorClose(t *testing.T) {
	for name, fd := range map[string]int{"fd_read": 0, "fd_write": 1} {
		stream := gate{make(chan struct{}), make(chan struct{})}
		g := newGuest(t, wazero.NewModuleConfig().WithStdin(stream).WithStdout(stream))
		stack := g.stack(fd, buffer("...."), eventsAt)
		done := make(chan error)
		go func() {
			_, err := g.module.ExportedFunction(name).Call(t.Context(), stack...)
			done <- err
		}()
		<-stream.entered
		g.write(0, 2, "meanwhile")
		must(t, g.module.CloseWithExitCode(t.Context(), 5))
		close(stream.released)
		if err := <-done; !errors.Is(err, sys.NewExitError(5)) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestCloseEndsASleep(t *testing.T) {
	g := newGuest(t, wazero.NewModuleConfig().WithSysNanosleep())
	stack := g.stack(g.subscriptions(time.Hour)...)
	time.AfterFunc(20*time.Millisecond, func() { _ = g.module.CloseWithExitCode(context.Background(), 5) })
	if _, err := g.module.ExportedFunction("poll_oneoff").Call(t.Context(), stack...); !errors.Is(err, sys.NewExitError(5)) {
		t.Errorf("got %v", err)
	}
}

// freeAddress returns a port of the loopback interface that was free a moment ago.
func freeAddress(t *testing.T) *net.TCPAddr {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().(*net.TCPAddr)
}

func TestListeners(t *testing.T) {
	if ctx := t.Context(); sock.WithConfig(ctx, sock.NewConfig()) != ctx || sock.WithConfig(ctx, nil) != ctx {
		t.Error("an empty Config changed the context")
	}
	address := freeAddress(t)
	ctx := sock.WithConfig(t.Context(), sock.NewConfig().WithTCPListener("127.0.0.1", address.Port))
	// Neither the host module nor a guest that never calls WASI may keep the port.
	must(t, newGuestWith(ctx, t, wazero.NewModuleConfig()).module.Close(ctx))
	g := newGuestWith(ctx, t, wazero.NewModuleConfig().WithFS(os.DirFS(".")))
	if _, err := newRuntime(t).Instantiate(ctx, wasmtest.Binary(t, "(module)")); err == nil {
		t.Error("two guests listen on one port")
	}

	conn, err := net.Dial("tcp", address.String())
	must(t, err)
	defer func() { must(t, conn.Close()) }()
	_, err = io.WriteString(conn, "ping")
	must(t, err)
	fd := g.want(0, "sock_accept", 4, 0, resultAt)
	g.wantRead("ping", fd)
	g.want(0, "sock_send", fd, buffer("pong"), 0, resultAt)
	must(t, g.module.Close(ctx))
	if reply, err := io.ReadAll(conn); string(reply) != "pong" || err != nil {
		t.Errorf("the reply is %q, with %v", reply, err)
	}
}
