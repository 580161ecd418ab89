package tamarack_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tamarack/tamarack"
)

func ExampleModule_Instantiate() {
	ctx, source := context.Background(), []byte(`
		(import "env" "double" (func $double (param i32) (result i32)))
		(func (export "add") (param i32 i32) (result i32) (i32.add (local.get 0) (local.get 1)))`)

	engine := must(tamarack.NewEngine(tamarack.Config{}))
	module := must(engine.Compile(ctx, source)) // binary or text

	var imports tamarack.Imports
	imports.Define("env", "double", tamarack.HostFunc1(func(_ *tamarack.Caller, x int32) (int32, error) {
		return 2 * x, nil
	}))
	instance := must(module.Instantiate(ctx, &imports))
	defer func() { check(instance.Close()) }()

	add := must(tamarack.Func2[int32, int32, int32](instance, "add"))
	fmt.Println(add(ctx, 40, 2))
	// Output: 42 <nil>
}

func ExampleFunc_Call() {
	ctx := context.Background()
	instance := must(compile(`(func (export "divide") (param i32 i32) (result i32 i32)
		(i32.div_u (local.get 0) (local.get 1)) (i32.rem_u (local.get 0) (local.get 1)))`).Instantiate(ctx))

	divide := must(instance.Func("divide"))
	results := must(divide.Call(ctx, 17, 5))
	fmt.Println(results[0].(int32), results[1].(int32))

	slots := []uint64{17, 5}
	check(divide.CallRaw(ctx, slots))
	fmt.Println(slots[0], slots[1])
	check(instance.Close())
	// Output:
	// 3 2
	// 3 2
}

func ExampleReadString() {
	var imports tamarack.Imports
	imports.Define("env", "log", tamarack.HostProc2(func(c *tamarack.Caller, address, length uint32) error {
		message, err := tamarack.ReadString(c, address, length)
		if err != nil {
			return err // the guest traps
		}
		fmt.Printf("%q\n", message)
		return nil
	}))

	check(must(compile(`(import "env" "log" (func $log (param i32 i32)))
		(memory 1) (data (i32.const 8) "hello")
		(func $main (call $log (i32.const 8) (i32.const 5))) (start $main)`).Instantiate(background, &imports)).Close())
	// Output: "hello"
}

func ExampleWriteString() {
	ctx := context.Background()
	instance := must(compile(`(memory (export "memory") 1)
		(func (export "malloc") (param i32) (result i32) (i32.const 1024))
		(func (export "capitalize") (param $text i32) (param i32)
			(i32.store8 (local.get $text) (i32.and (i32.load8_u (local.get $text)) (i32.const 0xdf))))`).Instantiate(ctx))

	memory := must(instance.Memory("memory"))
	malloc := must(tamarack.Func1[uint32, uint32](instance, "malloc"))
	capitalize := must(tamarack.Proc2[uint32, uint32](instance, "capitalize"))

	text := "larch"
	length := uint32(len(text))
	address := must(malloc(ctx, length))
	check(tamarack.WriteString(memory, address, text))
	check(capitalize(ctx, address, length))
	fmt.Println(tamarack.ReadString(memory, address, len(text)))
	check(instance.Close())
	// Output: Larch <nil>
}

func ExampleReadValue() {
	instance := must(compile(`(memory (export "memory") 1) (data (i32.const 64) "\02\00\00\00\00\00\00\00\2a")`).Instantiate(background))
	memory, address := must(instance.Memory("memory")), uint32(64)

	// struct reading { uint8_t sensor; uint64_t count; char *label; }
	type Reading struct {
		Sensor uint8
		Count  uint64
		Label  uint32 // a pointer
	}
	reading := must(tamarack.ReadValue[Reading](memory, address))
	reading.Count++
	check(tamarack.WriteValue(memory, address, reading))

	fmt.Println(tamarack.ReadValue[Reading](memory, address))
	check(instance.Close())
	// Output: {2 43 0} <nil>
}

func ExampleModule_Save() {
	ctx, source := context.Background(), []byte(`(module $kept)`)
	dir := must(os.MkdirTemp("", "cache"))
	defer func() { check(os.RemoveAll(dir)) }()

	engine := must(tamarack.NewEngine(tamarack.Config{CacheDir: dir}))
	module := must(engine.Compile(ctx, source)) // from the cache, if any process has compiled it

	var file bytes.Buffer
	check(module.Save(&file))
	module = must(engine.Load(file.Bytes()))
	fmt.Println(module.Name())
	// Output: kept
}

const countdown = `(func (export "count") (param $n i32)
	(loop (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))`

func ExampleStore_SetFuel() {
	ctx, source := context.Background(), []byte(countdown)

	engine := must(tamarack.NewEngine(tamarack.Config{Fuel: 1000})) // for each new store
	instance := must(must(engine.Compile(ctx, source)).Instantiate(ctx))
	store, count := instance.Store(), must(tamarack.Proc1[int32](instance, "count"))

	if err := count(ctx, 5000); errors.Is(err, tamarack.TrapOutOfFuel) {
		check(store.SetFuel(ctx, 30_000))
		check(count(ctx, 5000))
	}
	fmt.Println(must(store.Fuel(ctx)), "left")
	check(instance.Close())
	// Output: 5000 left
}

func ExampleCaller_UseFuel() {
	upper := tamarack.HostProc2(func(c *tamarack.Caller, address, length uint32) error {
		if err := c.UseFuel(uint64(length)); err != nil {
			return err // TrapOutOfFuel
		}
		text, err := tamarack.ReadString(c, address, length)
		fmt.Println(strings.ToUpper(text))
		return err
	})

	var imports tamarack.Imports
	imports.Define("env", "upper", upper)
	engine := must(tamarack.NewEngine(tamarack.Config{Fuel: 100}))
	_, err := must(engine.Compile(background, []byte(`(import "env" "upper" (func $upper (param i32 i32)))
		(memory 1) (data (i32.const 0) "hello") (start $main)
		(func $main (call $upper (i32.const 0) (i32.const 5)) (call $upper (i32.const 0) (i32.const 5000)))`))).Instantiate(background, &imports)
	fmt.Println(errors.Is(err, tamarack.TrapOutOfFuel))
	// Output:
	// HELLO
	// true
}
