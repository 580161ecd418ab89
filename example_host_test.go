package tamarack_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tamarack/tamarack"
)

// Give a module a Go function to import.
func ExampleModule_Instantiate() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(import "env" "double" (func $double (param i32) (result i32)))
		(func (export "quadruple") (param i32) (result i32)
			(call $double (call $double (local.get 0))))`))
	if err != nil {
		log.Fatal(err)
	}

	double := func(_ *tamarack.Caller, x int32) (int32, error) {
		return 2 * x, nil
	}
	var imports tamarack.Imports
	imports.Define("env", "double", tamarack.HostFunc1(double))
	instance, err := module.Instantiate(ctx, &imports)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()

	quadruple, err := tamarack.Func1[int32, int32](instance, "quadruple")
	if err != nil {
		log.Fatal(err)
	}
	result, err := quadruple(ctx, 10)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
	// Output: 40
}

// Receive a string from the guest, as an address and a length.
func ExampleHostProc2() {
	logMessage := func(c *tamarack.Caller, address, length uint32) error {
		message, err := tamarack.ReadString(c, address, length)
		if err != nil {
			return err // the range is out of bounds, so the guest traps
		}
		fmt.Printf("%q\n", message)
		return nil
	}
	var imports tamarack.Imports
	imports.Define("env", "log", tamarack.HostProc2(logMessage))

	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(import "env" "log" (func $log (param i32 i32)))
		(memory 1)
		(data (i32.const 8) "hello")
		(func $main (call $log (i32.const 8) (i32.const 5)))
		(start $main)`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx, &imports)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()
	// Output: "hello"
}

// Call back into the guest from a host function.
func ExampleCaller_Context() {
	reserve := func(c *tamarack.Caller) (uint32, error) {
		malloc, err := tamarack.Func1[uint32, uint32](c.Instance(), "malloc")
		if err != nil {
			return 0, err
		}
		return malloc(c.Context(), 5)
	}
	var imports tamarack.Imports
	imports.Define("env", "reserve", tamarack.HostFunc0(reserve))

	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(import "env" "reserve" (func $reserve (result i32)))
		(func (export "malloc") (param i32) (result i32) (i32.const 1024))
		(func (export "run") (result i32) (call $reserve))`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx, &imports)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()

	run, err := tamarack.Func0[uint32](instance, "run")
	if err != nil {
		log.Fatal(err)
	}
	address, err := run(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(address)
	// Output: 1024
}

// Serve many guests with one host function, and keep state for each.
func ExampleKey() {
	var user tamarack.Key[string]
	greet := func(c *tamarack.Caller) error {
		fmt.Println("hello,", user.Get(c))
		return nil
	}
	var imports tamarack.Imports
	imports.Define("env", "greet", tamarack.HostProc0(greet))

	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(import "env" "greet" (func $greet))
		(start $greet)`))
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range []string{"first", "second"} {
		store := engine.NewStore()
		user.Set(store, name)
		if _, err := store.Instantiate(ctx, module, &imports); err != nil {
			log.Fatal(err)
		}
		store.Close()
	}
	// Output:
	// hello, first
	// hello, second
}
