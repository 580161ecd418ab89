package wasi_test

import (
	"errors"
	"net"
	"testing"
	"testing/fstest"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

const errnoTooManyFiles = int32(33)

func stoppingEngine(t *testing.T, maxInstances int) *tamarack.Engine {
	engine, err := tamarack.NewEngine(tamarack.Config{MaxInstances: maxInstances, Limits: tamarack.Limits{StopAtLimit: true}})
	must(t, err)
	return engine
}

func wantLimit(t *testing.T, err error, resource tamarack.Resource, limit, needed uint64) {
	t.Helper()
	want := tamarack.LimitError{Resource: resource, Limit: limit, Needed: needed}
	if got, ok := errors.AsType[*tamarack.LimitError](err); !ok || *got != want {
		t.Errorf("got %v, want %v", err, &want)
	}
	if errors.Is(err, tamarack.ErrOutOfMemory) != (resource == tamarack.ResourceInstances) {
		t.Errorf("%v is wrong about being a lack of memory", err)
	}
}

func TestThreadsAreBounded(t *testing.T) {
	module := compileFile(t, defaultEngine(t), "testdata/threads.wat")
	// One thread is running before the flood starts.
	for limit, want := range map[int]uint32{-1: 0, 5: 4, 0: 127} {
		if got := exitCode(t, wasi.Run(t.Context(), module, wasi.Config{MaxThreads: limit}, actions(floods, waits))); got != want {
			t.Errorf("MaxThreads %d: spawned %d more, want %d", limit, got, want)
		}
	}
	engine, err := tamarack.NewEngine(tamarack.Config{MaxInstances: 5})
	must(t, err)
	module = compileFile(t, engine, "testdata/threads.wat")
	if got := exitCode(t, wasi.Run(t.Context(), module, wasi.Config{}, actions(floods, waits))); got != 3 {
		t.Errorf("5 instances allowed %d more threads, want 3", got)
	}
}

func TestStopAtTheLimitOfThreads(t *testing.T) {
	module := compileFile(t, stoppingEngine(t, 8), "testdata/threads.wat")
	for _, imports := range []*tamarack.Imports{actions(floods, waits), actions(waits, floods)} {
		run := func(config wasi.Config) error { return wasi.Run(t.Context(), module, config, imports) }
		wantLimit(t, run(wasi.Config{MaxThreads: 5}), tamarack.ResourceThreads, 5, 6)
		wantLimit(t, run(wasi.Config{MaxThreads: -1}), tamarack.ResourceThreads, 0, 1)
		wantLimit(t, run(wasi.Config{Deterministic: true}), tamarack.ResourceThreads, 0, 1)
		wantLimit(t, run(wasi.Config{}), tamarack.ResourceInstances, 8, 9)
	}
}

func TestDescriptorsAreBounded(t *testing.T) {
	config := wasi.Config{Mounts: []wasi.Mount{{FS: fstest.MapFS{"file": {}}}}, MaxDescriptors: 5}
	openTwice := func(engine *tamarack.Engine) (int32, error) {
		_, instance := instantiate(t, compileFile(t, engine, "testdata/echo.wat"), config)
		open, err := tamarack.Func1[int32, int32](instance, "open")
		must(t, err)
		if errno, err := open(t.Context(), 0); errno != 0 || err != nil {
			t.Fatalf("the last descriptor gave %d and %v", errno, err)
		}
		return open(t.Context(), 0)
	}
	if errno, err := openTwice(defaultEngine(t)); errno != errnoTooManyFiles || err != nil {
		t.Errorf("one more gave %d and %v", errno, err)
	}
	_, err := openTwice(stoppingEngine(t, 0))
	wantLimit(t, err, tamarack.ResourceDescriptors, 5, 6)
}

func TestStopAtTheLimitOfConnections(t *testing.T) {
	module, err := stoppingEngine(t, 0).Compile(t.Context(), []byte(acceptsOnce))
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	err = wasi.Run(t.Context(), module, wasi.Config{Listeners: []net.Listener{listener}, MaxDescriptors: 4})
	wantLimit(t, err, tamarack.ResourceDescriptors, 4, 5)
}

func TestGrantsCountAsDescriptors(t *testing.T) {
	_, err := wasi.New(wasi.Config{Mounts: []wasi.Mount{{Dir: "."}, {Dir: "testdata"}}, MaxDescriptors: 3})
	wantLimit(t, err, tamarack.ResourceDescriptors, 3, 5)
}

// acceptsOnce is a command that accepts one connection.
const acceptsOnce = `(module
  (import "wasi_snapshot_preview1" "sock_accept" (func $accept (param i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (func (export "_start") (drop (call $accept (i32.const 3) (i32.const 0) (i32.const 16)))))`
