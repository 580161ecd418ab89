package wasi_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// host greets its first client.
const host = `(module
  (import "wasi_snapshot_preview1" "sock_accept" (func $accept (param i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (data (i32.const 0) "\08\00\00\00\06\00\00\00hello\n")
  (func (export "_start")
    (drop (call $accept (i32.const 3) (i32.const 0) (i32.const 16)))
    (drop (call $write (i32.load (i32.const 16)) (i32.const 0) (i32.const 1) (i32.const 16)))))`

func ExampleConfig_listeners() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	check(err)
	module, err := engine.Compile(ctx, []byte(host))
	check(err)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go func() { check(wasi.Run(ctx, module, wasi.Config{Listeners: []net.Listener{listener}})) }()

	client, err := net.Dial("tcp", listener.Addr().String())
	check(err)
	_, err = io.Copy(os.Stdout, client)
	check(err)
	check(client.Close())
	// Output: hello
}

func ExampleConfig_deterministic() {
	ctx, source := context.Background(), []byte(`
		(import "wasi_snapshot_preview1" "clock_time_get" (func $time (param i32 i64 i32) (result i32)))
		(import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
		(memory 1)
		(func (export "_start")
			(drop (call $time (i32.const 0) (i64.const 0) (i32.const 0)))
			(call $exit (i32.wrap_i64 (i64.div_u (i64.load (i32.const 0)) (i64.const 1_000_000_000)))))`)

	engine, err := tamarack.NewEngine(tamarack.Config{Deterministic: true})
	check(err)
	module, err := engine.Compile(ctx, source)
	check(err)
	err = wasi.Run(ctx, module, wasi.Config{Deterministic: true, Seed: 7})
	fmt.Println(err)
	// Output: exit status 946684807
}
