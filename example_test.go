package tamarack_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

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
	add, err := tamarack.Func2[int32, int32, int32](instance, "add")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(add(ctx, 40, 2))
	fmt.Println(instance.Close())
	// Output:
	// 42 <nil>
	// <nil>
}

// The other examples leave errors to must and check, which panic.
var (
	background    = context.Background()
	exampleEngine = must(tamarack.NewEngine(tamarack.Config{}))
)

func compile(source string) *tamarack.Module {
	return must(exampleEngine.Compile(background, []byte(source)))
}

func ExampleHostProc2() {
	var imports tamarack.Imports
	imports.Define("env", "print", tamarack.HostProc2(func(c *tamarack.Caller, address, length uint32) error {
		text, err := tamarack.ReadString(c, address, length)
		if err != nil {
			return err
		}
		fmt.Printf("%q\n", text)
		return nil
	}))

	instance := must(compile(`(import "env" "print" (func $print (param i32 i32)))
		(memory 1) (data (i32.const 8) "hello")
		(func $main (call $print (i32.const 8) (i32.const 5))) (start $main)`).Instantiate(background, &imports))
	check(instance.Close())
	// Output: "hello"
}

func ExampleCaller_Context() {
	greeting := tamarack.HostFunc0(func(c *tamarack.Caller) (uint32, error) {
		malloc, err := tamarack.Func1[uint32, uint32](c.Instance(), "malloc")
		if err != nil {
			return 0, err
		}
		return malloc(c.Context(), 5)
	})

	var imports tamarack.Imports
	imports.Define("env", "greeting", greeting)
	instance := must(compile(`(import "env" "greeting" (func $greeting (result i32)))
		(func (export "malloc") (param i32) (result i32) (i32.const 1024))
		(func (export "run") (result i32) (call $greeting))`).Instantiate(background, &imports))
	fmt.Println(must(instance.Func("run")).Call(background))
	check(instance.Close())
	// Output: [1024] <nil>
}

func ExampleKey() {
	var user tamarack.Key[string]
	var imports tamarack.Imports
	imports.Define("env", "greet", tamarack.HostProc0(func(c *tamarack.Caller) error {
		fmt.Println("hello,", user.Get(c))
		return nil
	}))
	module := compile(`(import "env" "greet" (func $greet)) (start $greet)`)
	for _, name := range []string{"first", "second"} {
		store := exampleEngine.NewStore()
		user.Set(store, name)
		must(store.Instantiate(background, module, &imports))
		check(store.Close())
	}
	// Output:
	// hello, first
	// hello, second
}

func ExampleStore_Instantiate() {
	ctx, engine := context.Background(), exampleEngine
	libraryModule := compile(`(func (export "square") (param i32) (result i32) (i32.mul (local.get 0) (local.get 0)))`)
	programModule := compile(`(import "math" "square" (func $square (param i32) (result i32)))
		(func (export "main") (result i32) (call $square (i32.const 12)))`)

	store := engine.NewStore()
	var imports tamarack.Imports
	imports.DefineInstance("math", must(store.Instantiate(ctx, libraryModule)))
	program := must(store.Instantiate(ctx, programModule, &imports))
	fmt.Println(must(program.Func("main")).Call(ctx))
	check(store.Close())
	// Output: [144] <nil>
}

func ExampleNewSharedMemory() {
	module := compile(`(import "env" "memory" (memory 1 1 shared))
		(func $add (drop (i32.atomic.rmw.add (i32.const 0) (i32.const 1)))) (start $add)`)
	memory := must(tamarack.NewSharedMemory(wasm.MemoryType{Limits: wasm.Limits{Min: 1, Max: 1, HasMax: true}}))
	var imports tamarack.Imports
	imports.Define("env", "memory", memory)
	for range 3 { // each has a store of its own, so they could run in parallel
		check(must(module.Instantiate(background, &imports)).Close())
	}
	count := make([]byte, 1)
	must(memory.ReadAt(count, 0))
	fmt.Println(count[0])
	check(memory.Close())
	// Output: 3
}

func ExampleStore_NewStruct() {
	ctx := context.Background()
	module := compile(`(type $entry (struct (field externref) (field (mut i32))))
		(func (export "visit") (param (ref $entry)) (result externref)
			(struct.set $entry 1 (local.get 0) (i32.const 1))
			(struct.get $entry 0 (local.get 0)))`)
	instance := must(module.Instantiate(ctx))

	entry := must(instance.Store().NewStruct(ctx, module.Types()[0], time.Minute, 0))
	fmt.Println(must(instance.Func("visit")).Call(ctx, entry))
	fmt.Println(entry.Get(ctx, 1))
	check(instance.Close())
	// Output:
	// [1m0s] <nil>
	// 1 <nil>
}

func ExampleException() {
	instance := must(compile(`(tag $failure (export "failure") (param i32))
		(func (export "run") (throw $failure (i32.const 404)))`).Instantiate(background))

	_, err := must(instance.Func("run")).Call(background)
	if e, ok := errors.AsType[*tamarack.Exception](err); ok && e.Tag() == instance.Export("failure") {
		fmt.Println(e.Payload(background))
	}
	check(instance.Close())
	// Output: [404] <nil>
}

func ExampleTrap() {
	ctx := context.Background()
	instance := must(compile(`(func $inner unreachable) (func $outer (export "run") (call $inner))`).Instantiate(ctx))

	_, err := must(instance.Func("run")).Call(ctx)
	if trap, ok := errors.AsType[*tamarack.Trap](err); ok {
		fmt.Println(trap.Code, "in", trap.Stack[0].Name(), "called by", trap.Stack[1].Name())
	}
	check(instance.Close())
	// Output: unreachable in inner called by outer
}

func ExampleStopError() {
	instance := must(compile(`(func (export "spin") (loop (br 0)))`).Instantiate(background))

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	_, err := must(instance.Func("spin")).Call(ctx)
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	check(instance.Close())
	// Output: true
}
