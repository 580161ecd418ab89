package wasi_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

// Run a command that prints a line.
func ExampleRun() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
		(memory (export "memory") 1)
		(data (i32.const 0) "\08\00\00\00\06\00\00\00hello\n") ;; an address, a length and the text
		(func (export "_start")
			(drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16))))`))
	if err != nil {
		log.Fatal(err)
	}

	config := wasi.Config{
		Args:   []string{"greeter"},
		Stdout: os.Stdout,
		Mounts: []wasi.Mount{{Path: "/data", Dir: ".", ReadOnly: true}},
	}
	if err := wasi.Run(ctx, module, config); err != nil {
		log.Fatal(err)
	}
	// Output: hello
}

// Call a function of a library that uses WASI.
func ExampleSystem_Instantiate() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
		(memory (export "memory") 1)
		(data (i32.const 0) "\08\00\00\00\06\00\00\00hello\n") ;; an address, a length and the text
		(func (export "greet")
			(drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16))))`))
	if err != nil {
		log.Fatal(err)
	}

	system, err := wasi.New(wasi.Config{Stdout: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	defer func() {
		if err := system.Close(); err != nil {
			log.Print(err)
		}
	}()
	store := engine.NewStore()
	defer store.Close()
	instance, err := system.Instantiate(ctx, store, module)
	if err != nil {
		log.Fatal(err)
	}

	greet, err := tamarack.Proc0(instance, "greet")
	if err != nil {
		log.Fatal(err)
	}
	if err := greet(ctx); err != nil {
		log.Fatal(err)
	}
	// Output: hello
}

// Hand a guest a listening socket, on which it greets its first client.
func ExampleConfig_listeners() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(import "wasi_snapshot_preview1" "sock_accept" (func $accept (param i32 i32 i32) (result i32)))
		(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
		(memory (export "memory") 1)
		(data (i32.const 0) "\08\00\00\00\06\00\00\00hello\n") ;; an address, a length and the text
		(func (export "_start")
			(drop (call $accept (i32.const 3) (i32.const 0) (i32.const 16)))
			(drop (call $write (i32.load (i32.const 16)) (i32.const 0) (i32.const 1) (i32.const 16))))`))
	if err != nil {
		log.Fatal(err)
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	finished := make(chan error, 1)
	go func() {
		finished <- wasi.Run(ctx, module, wasi.Config{Listeners: []net.Listener{listener}})
	}()

	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	if _, err := io.Copy(os.Stdout, client); err != nil {
		log.Fatal(err)
	}
	if err := client.Close(); err != nil {
		log.Fatal(err)
	}
	if err := <-finished; err != nil {
		log.Fatal(err)
	}
	// Output: hello
}

// Give a guest a clock that reads the same on every run.
func ExampleConfig_deterministic() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{Deterministic: true})
	if err != nil {
		log.Fatal(err)
	}
	// The guest exits with the time, in seconds, as its status.
	module, err := engine.Compile(ctx, []byte(`
		(import "wasi_snapshot_preview1" "clock_time_get" (func $time (param i32 i64 i32) (result i32)))
		(import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
		(memory 1)
		(func (export "_start")
			(drop (call $time (i32.const 0) (i64.const 0) (i32.const 0)))
			(call $exit (i32.wrap_i64 (i64.div_u (i64.load (i32.const 0)) (i64.const 1_000_000_000)))))`))
	if err != nil {
		log.Fatal(err)
	}

	err = wasi.Run(ctx, module, wasi.Config{Deterministic: true, Seed: 7})
	exit, ok := errors.AsType[*tamarack.ExitError](err)
	if !ok {
		log.Fatalf("expected an exit status, got %v", err)
	}
	fmt.Println(time.Unix(int64(exit.Code), 0).UTC())
	// Output: 2000-01-01 00:00:07 +0000 UTC
}
