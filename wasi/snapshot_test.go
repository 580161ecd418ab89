package wasi_test

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

const descriptorGuest = `
	(import "wasi_snapshot_preview1" "path_open" (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
	(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
	(import "wasi_snapshot_preview1" "fd_fdstat_get" (func $stat (param i32 i32) (result i32)))
	(import "wasi_snapshot_preview1" "clock_time_get" (func $time (param i32 i64 i32) (result i32)))
	(func (export "close") (import "wasi_snapshot_preview1" "fd_close") (param i32) (result i32))
	(func (export "renumber") (import "wasi_snapshot_preview1" "fd_renumber") (param i32 i32) (result i32))
	(func (export "set_flags") (import "wasi_snapshot_preview1" "fd_fdstat_set_flags") (param i32 i32) (result i32))
	(memory (export "memory") 1) (data (i32.const 0) "\08\00\00\00\01\00\00\00a")
	(func (export "_initialize") (i32.store8 (i32.const 8) (i32.add (i32.load8_u (i32.const 8)) (i32.const 1))))
	(func (export "write") (param i32) (result i32) (call $write (local.get 0) (i32.const 0) (i32.const 1) (i32.const 16)))
	(func (export "flags") (param i32) (result i32) (drop (call $stat (local.get 0) (i32.const 32))) (i32.load16_u (i32.const 34)))
	(func (export "later") (result i32)
		(i64.lt_u (i64.load (i32.const 64)) (drop (call $time (i32.const 1) (i64.const 0) (i32.const 64))) (i64.load (i32.const 64))))
	(func (export "open") (result i32)
		(call $open (i32.const 3) (i32.const 0) (i32.const 8) (i32.const 1) (i32.const 0) (i64.const 2) (i64.const 0) (i32.const 0) (i32.const 16)))`

func fork(t *testing.T, snapshot *wasi.Snapshot, config wasi.Config, imports ...*tamarack.Imports) (*tamarack.Instance, error) {
	system, err := wasi.New(config)
	must(t, err)
	store := snapshot.Module().Engine().NewStore()
	t.Cleanup(func() { must(t, errors.Join(system.Close(), store.Close())) })
	return system.Fork(t.Context(), store, snapshot, imports...)
}

func expect(t *testing.T, instance *tamarack.Instance, want int32, name string, args ...any) {
	t.Helper()
	if got, err := export(t, instance, name).Call(t.Context(), args...); err != nil || got[0] != want {
		t.Fatalf("%s%v gave %v and %v, want %d", name, args, got, err, want)
	}
}

func TestForksKeepWhatWasDoneToGrants(t *testing.T) {
	eachBackend(t, func(t *testing.T, engine *tamarack.Engine) {
		module, err := engine.Compile(t.Context(), []byte(descriptorGuest))
		must(t, err)
		mounts := []wasi.Mount{{Path: "/data", FS: fstest.MapFS{"b": {}}}}
		system, instance := instantiate(t, module, wasi.Config{Mounts: mounts})
		refuses := func(what string) {
			t.Helper()
			_, err := system.Snapshot(t.Context(), instance)
			if refusal, ok := errors.AsType[*tamarack.SnapshotError](err); !ok || refusal.What != what {
				t.Errorf("got %v, want a refusal of %s", err, what)
			}
		}
		const nonblocking = 4
		expect(t, instance, 0, "open")
		refuses("descriptor 4, a file that the guest has open")
		expect(t, instance, 0, "close", 4)
		expect(t, instance, 0, "close", 2)
		expect(t, instance, 0, "set_flags", 0, nonblocking)
		snapshot, err := system.Snapshot(t.Context(), instance)
		must(t, err)
		expect(t, instance, 0, "renumber", 1, 0)
		refuses("descriptor 0, which was granted as 1")

		var out strings.Builder
		forked, err := fork(t, snapshot, wasi.Config{Stdout: &out, Stderr: &out, Mounts: mounts})
		must(t, err)
		expect(t, forked, 0, "write", 1)
		expect(t, forked, errnoBadDescriptor, "write", 2)
		expect(t, forked, nonblocking, "flags", 0)
		expect(t, forked, 0, "open")
		if out.String() != "b" {
			t.Errorf("the fork wrote %q: _initialize must have run just once", out.String())
		}
		for want, mounts := range map[string][]wasi.Mount{"4 granted descriptors": nil, `the mount "/data"`: {{Path: "/other", FS: fstest.MapFS{}}}} {
			if _, err := fork(t, snapshot, wasi.Config{Mounts: mounts}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
	})
}

func TestAForksClockGoesOn(t *testing.T) {
	module, err := defaultEngine(t).Compile(t.Context(), []byte(descriptorGuest))
	must(t, err)
	system, instance := instantiate(t, module, wasi.Config{Deterministic: true})
	for range 10 {
		expect(t, instance, 1, "later")
	}
	snapshot, err := system.Snapshot(t.Context(), instance)
	must(t, err)
	forked, err := fork(t, snapshot, wasi.Config{Deterministic: true})
	must(t, err)
	expect(t, forked, 1, "later")
}
