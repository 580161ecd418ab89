package tamarack_test

import (
	"context"
	"testing"

	"github.com/tamarack/tamarack"
)

const benchmarkGuest = `(import "env" "next" (func $next (param i32) (result i32))) (import "env" "read" (func $read (param i32) (result i32)))
	(import "env" "back" (func $back (param i32) (result i32))) (memory 1)
	(func (export "add") (param i32 i32) (result i32) (i32.add (local.get 0) (local.get 1)))
	(func (export "next") (param i32) (loop (br_if 0 (local.tee 0 (call $next (local.get 0))))))
	(func (export "read") (param i32) (loop (br_if 0 (local.tee 0 (call $read (local.get 0))))))
	(func (export "back") (param i32) (loop (br_if 0 (local.tee 0 (call $back (local.get 0))))))`

func BenchmarkCall(b *testing.B) {
	for _, backend := range tamarack.Backends() {
		b.Run(string(backend), func(b *testing.B) { benchmarkCalls(b, backend) })
	}
}

func benchmarkCalls(b *testing.B, backend tamarack.Backend) {
	ctx := b.Context()
	var add func(context.Context, int32, int32) (int32, error)
	imports := externs{
		"next": tamarack.HostFunc1(func(_ *tamarack.Caller, n int32) (int32, error) { return n - 1, nil }),
		"read": tamarack.HostFunc1(func(c *tamarack.Caller, n int32) (int32, error) {
			return n - 1, tamarack.WriteString(c, 0, "some text")
		}),
		"back": tamarack.HostFunc1(func(c *tamarack.Caller, n int32) (int32, error) { return add(c.Context(), n, -1) }),
	}.imports()
	m := must(must(tamarack.NewEngine(tamarack.Config{Backend: backend})).Compile(ctx, []byte(benchmarkGuest)))
	in := must(m.Instantiate(ctx, imports))
	defer in.Close()
	add = must(tamarack.Func2[int32, int32, int32](in, "add"))
	next, rawAdd, slots := must(tamarack.Proc1[int32](in, "next")), must(in.Func("add")), make([]uint64, 2)

	b.Run("guest", func(b *testing.B) {
		for b.Loop() {
			must(add(ctx, 1, 2))
		}
	})
	b.Run("guest-raw", func(b *testing.B) {
		for b.Loop() {
			check(rawAdd.CallRaw(ctx, slots))
		}
	})
	b.Run("guest-and-host", func(b *testing.B) {
		for b.Loop() {
			check(next(ctx, 1))
		}
	})
	for name, export := range map[string]string{"host": "next", "host-memory": "read", "host-reentry": "back"} {
		b.Run(name, func(b *testing.B) { check(must(tamarack.Proc1[int32](in, export))(ctx, int32(b.N))) })
	}
	b.Run("instantiate", func(b *testing.B) {
		for b.Loop() {
			check(must(m.Instantiate(ctx, imports)).Close())
		}
	})
	b.Run("instantiate-and-call", func(b *testing.B) {
		for b.Loop() {
			in := must(m.Instantiate(ctx, imports))
			check(must(tamarack.Proc1[int32](in, "next"))(ctx, 1))
			check(in.Close())
		}
	})
}
