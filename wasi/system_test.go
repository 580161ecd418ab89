package wasi_test

import (
	"errors"
	"io/fs"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

const errnoBadDescriptor = int32(8)

func TestNothingIsGrantedByDefault(t *testing.T) {
	_, instance := instantiate(t, compileFile(t, defaultEngine(t), "testdata/echo.wat"), wasi.Config{})
	for _, c := range []struct {
		name      string
		fd, errno int32
	}{{"read", 0, 0}, {"write", 1, 0}, {"write", 0, errnoBadDescriptor}, {"read", 3, errnoBadDescriptor}, {"open", 0, errnoBadDescriptor}} {
		if got, err := export(t, instance, c.name).Call(t.Context(), c.fd); err != nil || got[0] != c.errno {
			t.Errorf("%s(%d) gave %v and %v, want %d", c.name, c.fd, got, err, c.errno)
		}
	}
}

func TestEachInstanceKeepsItsSystem(t *testing.T) {
	module := compileFile(t, defaultEngine(t), "testdata/echo.wat")
	var first, second strings.Builder
	system, instance := instantiate(t, module, wasi.Config{Stdout: &first, Stderr: &first})
	other, err := wasi.New(wasi.Config{Stdout: &second, Stderr: &second})
	must(t, err)
	_, err = other.Instantiate(t.Context(), instance.Store(), module)
	must(t, errors.Join(err, other.Close()))

	write := export(t, instance, "write")
	_, err = write.Call(t.Context(), 1)
	must(t, err)
	if first.String() != "hello\nhello\n" || second.String() != "hello\n" {
		t.Errorf("printed %q and %q", first.String(), second.String())
	}

	must(t, system.Close())
	if _, err := write.Call(t.Context(), 1); !errors.Is(err, tamarack.ErrClosed) {
		t.Errorf("a call after Close gave %v", err)
	}
	if _, err := system.Instantiate(t.Context(), instance.Store(), module); !errors.Is(err, tamarack.ErrClosed) {
		t.Errorf("Instantiate after Close gave %v", err)
	}
}

func TestRunNeedsACommand(t *testing.T) {
	err := wasi.Run(t.Context(), compileFile(t, defaultEngine(t), "testdata/echo.wat"), wasi.Config{})
	if !errors.Is(err, tamarack.ErrNoExport) {
		t.Errorf("got %v", err)
	}
}

func TestBadConfig(t *testing.T) {
	for want, config := range map[string]wasi.Config{
		"argument 1":          {Args: []string{"a", "b\x00"}},
		"environment entry 0": {Env: []string{"NAME"}},
		"exactly one":         {Mounts: []wasi.Mount{{Dir: ".", FS: fstest.MapFS{}}}},
		`cannot mount "/x"`:   {Mounts: []wasi.Mount{{Path: "/x", Dir: "testdata/echo.wat"}}},
		"is negative":         {MaxDescriptors: -1},
	} {
		if _, err := wasi.New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := wasi.New(wasi.Config{Mounts: []wasi.Mount{{Dir: filepath.Join(t.TempDir(), "missing")}}}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing folder gave %v", err)
	}
}

func TestEntriesHaveNoParameters(t *testing.T) {
	module, err := defaultEngine(t).Compile(t.Context(), []byte(`(func (export "_start") (param i32))`))
	must(t, err)
	if err := wasi.Run(t.Context(), module, wasi.Config{}); err == nil || !strings.Contains(err.Error(), "_start must have no parameters") {
		t.Errorf("got %v", err)
	}
}

func TestARefusedConfigClosesItsListeners(t *testing.T) {
	for _, config := range []wasi.Config{{Env: []string{"NAME"}}, {Mounts: []wasi.Mount{{}}}} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		config.Listeners = []net.Listener{listener}
		if _, err := wasi.New(config); err == nil {
			t.Error("the configuration was accepted")
		}
		if err := listener.Close(); !errors.Is(err, net.ErrClosed) {
			t.Errorf("closing the listener gave %v", err)
		}
	}
}

func TestASystemCapturesOnlyItsOwnInstances(t *testing.T) {
	module := compileFile(t, defaultEngine(t), "testdata/echo.wat")
	system, _ := instantiate(t, module, wasi.Config{})
	_, other := instantiate(t, module, wasi.Config{})
	if _, err := system.Snapshot(t.Context(), other); err == nil || !strings.Contains(err.Error(), "has not made") {
		t.Errorf("got %v", err)
	}
}
