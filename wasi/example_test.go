package wasi_test

import (
	"context"
	"log"
	"os"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

// greeter prints a line from both _start and greet.
const greeter = `(module
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (data (i32.const 0) "\08\00\00\00\06\00\00\00hello\n")
  (func (export "_start") (export "greet")
    (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16)))))`

func compileGreeter(ctx context.Context) *tamarack.Module {
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(greeter))
	if err != nil {
		log.Fatal(err)
	}
	return module
}

func ExampleRun() {
	ctx := context.Background()
	module := compileGreeter(ctx)

	err := wasi.Run(ctx, module, wasi.Config{
		Args:   []string{"greeter"},
		Stdout: os.Stdout,
		Mounts: []wasi.Mount{{Path: "/data", Dir: ".", ReadOnly: true}},
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: hello
}

func ExampleSystem_Instantiate() {
	ctx := context.Background()
	module := compileGreeter(ctx)

	system, err := wasi.New(wasi.Config{Stdout: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = system.Close() }()
	store := module.Engine().NewStore()
	defer func() { _ = store.Close() }()

	instance, err := system.Instantiate(ctx, store, module)
	if err != nil {
		log.Fatal(err)
	}
	greet, err := instance.Func("greet")
	if err != nil {
		log.Fatal(err)
	}
	if _, err := greet.Call(ctx); err != nil {
		log.Fatal(err)
	}
	// Output: hello
}
