package tamarack_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/tamarack/tamarack"
)

// Initialize an instance once, and start any number of others from its state.
func ExampleSnapshot() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(global $n (mut i32) (i32.const 0))
		(func (export "next") (result i32)
			(global.set $n (i32.add (global.get $n) (i32.const 1)))
			(global.get $n))`))
	if err != nil {
		log.Fatal(err)
	}
	printNext := func(name string, instance *tamarack.Instance) {
		next, err := tamarack.Func0[int32](instance, "next")
		if err != nil {
			log.Fatal(err)
		}
		n, err := next(ctx)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(name, n)
	}

	original, err := module.Instantiate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer original.Close()
	printNext("original", original)
	snapshot, err := original.Snapshot(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer snapshot.Close()

	for range 2 {
		fork, err := snapshot.Fork(ctx)
		if err != nil {
			log.Fatal(err)
		}
		printNext("fork", fork)
		fork.Close()
	}
	// Output:
	// original 1
	// fork 2
	// fork 2
}

// Stop a guest that asks for more memory than its store allows.
func ExampleLimits() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(memory 1)
		(func (export "hoard") (loop (br_if 0 (memory.grow (i32.const 1)))))`))
	if err != nil {
		log.Fatal(err)
	}

	store, err := engine.NewStoreWith(tamarack.Limits{Memory: 1 << 20, Stack: 64 << 10, StopAtLimit: true})
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	instance, err := store.Instantiate(ctx, module)
	if err != nil {
		log.Fatal(err)
	}
	hoard, err := tamarack.Proc0(instance, "hoard")
	if err != nil {
		log.Fatal(err)
	}

	err = hoard(ctx)
	limit, ok := errors.AsType[*tamarack.LimitError](err)
	if !ok {
		log.Fatalf("expected a limit to be reached, got %v", err)
	}
	fmt.Println(limit)
	// Output: too many bytes of memory: 1114112 needed, but the limit is 1048576
}

// Run out of fuel, refuel and try again.
func ExampleStore_SetFuel() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{Fuel: 1000}) // for each new store
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(func (export "count") (param $n i32)
			(loop (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()
	count, err := tamarack.Proc1[int32](instance, "count")
	if err != nil {
		log.Fatal(err)
	}

	err = count(ctx, 5000)
	fmt.Println("out of fuel:", errors.Is(err, tamarack.TrapOutOfFuel))

	store := instance.Store()
	if err := store.SetFuel(ctx, 30_000); err != nil {
		log.Fatal(err)
	}
	if err := count(ctx, 5000); err != nil {
		log.Fatal(err)
	}
	left, err := store.Fuel(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(left, "left")
	// Output:
	// out of fuel: true
	// 5000 left
}

// Charge the guest for the work that a host function does.
func ExampleCaller_UseFuel() {
	printText := func(c *tamarack.Caller, address, length uint32) error {
		if err := c.UseFuel(uint64(length)); err != nil {
			return err // TrapOutOfFuel
		}
		text, err := tamarack.ReadString(c, address, length)
		if err != nil {
			return err
		}
		fmt.Printf("%q\n", text)
		return nil
	}
	var imports tamarack.Imports
	imports.Define("env", "print", tamarack.HostProc2(printText))

	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{Fuel: 100})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(import "env" "print" (func $print (param i32 i32)))
		(memory 1)
		(data (i32.const 0) "hello")
		(func (export "run")
			(call $print (i32.const 0) (i32.const 5))
			(call $print (i32.const 0) (i32.const 5000)))`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx, &imports)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()
	run, err := tamarack.Proc0(instance, "run")
	if err != nil {
		log.Fatal(err)
	}

	err = run(ctx)
	fmt.Println("out of fuel:", errors.Is(err, tamarack.TrapOutOfFuel))
	// Output:
	// "hello"
	// out of fuel: true
}
