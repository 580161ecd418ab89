package tamarack_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tamarack/tamarack"
)

// Compile a module, instantiate it and call one of its functions.
func Example() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(func (export "add") (param i32 i32) (result i32)
			(i32.add (local.get 0) (local.get 1)))`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()

	add, err := tamarack.Func2[int32, int32, int32](instance, "add")
	if err != nil {
		log.Fatal(err)
	}
	sum, err := add(ctx, 40, 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sum)
	// Output: 42
}

// Call a function that has several results.
func ExampleFunc_Call() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(func (export "divide") (param i32 i32) (result i32 i32)
			(i32.div_u (local.get 0) (local.get 1))
			(i32.rem_u (local.get 0) (local.get 1)))`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()

	divide, err := instance.Func("divide")
	if err != nil {
		log.Fatal(err)
	}
	results, err := divide.Call(ctx, 17, 5)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].(int32), results[1].(int32))

	// CallRaw does not allocate: the results overwrite the arguments.
	slots := []uint64{17, 5}
	if err := divide.CallRaw(ctx, slots); err != nil {
		log.Fatal(err)
	}
	fmt.Println(slots[0], slots[1])
	// Output:
	// 3 2
	// 3 2
}

// Link one module to the exports of another.
func ExampleStore_Instantiate() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	libraryModule, err := engine.Compile(ctx, []byte(`
		(func (export "square") (param i32) (result i32)
			(i32.mul (local.get 0) (local.get 0)))`))
	if err != nil {
		log.Fatal(err)
	}
	programModule, err := engine.Compile(ctx, []byte(`
		(import "math" "square" (func $square (param i32) (result i32)))
		(func (export "run") (result i32) (call $square (i32.const 12)))`))
	if err != nil {
		log.Fatal(err)
	}

	store := engine.NewStore()
	defer store.Close()
	library, err := store.Instantiate(ctx, libraryModule)
	if err != nil {
		log.Fatal(err)
	}
	var imports tamarack.Imports
	imports.DefineInstance("math", library)
	program, err := store.Instantiate(ctx, programModule, &imports)
	if err != nil {
		log.Fatal(err)
	}

	run, err := tamarack.Func0[int32](program, "run")
	if err != nil {
		log.Fatal(err)
	}
	result, err := run(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
	// Output: 144
}

// Keep compiled code, in the cache or in a file of your own.
func ExampleModule_Save() {
	dir, err := os.MkdirTemp("", "cache")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	engine, err := tamarack.NewEngine(tamarack.Config{CacheDir: dir})
	if err != nil {
		log.Fatal(err)
	}
	// If any process has compiled this module before, its code comes from the cache.
	module, err := engine.Compile(context.Background(), []byte(`(module $kept)`))
	if err != nil {
		log.Fatal(err)
	}

	var file bytes.Buffer
	if err := module.Save(&file); err != nil {
		log.Fatal(err)
	}
	loaded, err := engine.Load(file.Bytes())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Name())
	// Output: kept
}

// Find out why and where a guest trapped.
func ExampleTrap() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(func $inner unreachable)
		(func $outer (export "run") (call $inner))`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()
	run, err := tamarack.Proc0(instance, "run")
	if err != nil {
		log.Fatal(err)
	}

	err = run(ctx)
	trap, ok := errors.AsType[*tamarack.Trap](err)
	if !ok {
		log.Fatalf("expected a trap, got %v", err)
	}
	fmt.Println(trap.Code, "in", trap.Stack[0].Name(), "called by", trap.Stack[1].Name())
	// Output: unreachable in inner called by outer
}

// Read an exception that the guest did not catch.
func ExampleException() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(tag $failure (export "failure") (param i32))
		(func (export "run") (throw $failure (i32.const 404)))`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()
	run, err := tamarack.Proc0(instance, "run")
	if err != nil {
		log.Fatal(err)
	}

	err = run(ctx)
	exception, ok := errors.AsType[*tamarack.Exception](err)
	if !ok || exception.Tag() != instance.Export("failure") {
		log.Fatalf("expected the exception failure, got %v", err)
	}
	payload, err := exception.Payload(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(payload)
	// Output: [404]
}

// Stop an endless loop with a timeout.
func ExampleStopError() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`(func (export "spin") (loop (br 0)))`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()
	spin, err := tamarack.Proc0(instance, "spin")
	if err != nil {
		log.Fatal(err)
	}

	ctx, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	err = spin(ctx)
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	// Output: true
}
