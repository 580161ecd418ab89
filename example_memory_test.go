package tamarack_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

// Read a string from an exported memory.
func ExampleReadString() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(memory (export "memory") 1)
		(data (i32.const 8) "hello")`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()
	memory, err := instance.Memory("memory")
	if err != nil {
		log.Fatal(err)
	}

	text, err := tamarack.ReadString(memory, 8, 5)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", text)
	// Output: "hello"
}

// Pass a string to the guest, in memory from the guest's own allocator.
func ExampleWriteString() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(memory (export "memory") 1)
		(func (export "malloc") (param i32) (result i32) (i32.const 1024))
		(func (export "capitalize") (param $text i32) (param $length i32)
			(i32.store8 (local.get $text)
				(i32.and (i32.load8_u (local.get $text)) (i32.const 0xdf))))`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()
	memory, err := instance.Memory("memory")
	if err != nil {
		log.Fatal(err)
	}
	malloc, err := tamarack.Func1[uint32, uint32](instance, "malloc")
	if err != nil {
		log.Fatal(err)
	}
	capitalize, err := tamarack.Proc2[uint32, uint32](instance, "capitalize")
	if err != nil {
		log.Fatal(err)
	}

	text := "larch"
	length := uint32(len(text))
	address, err := malloc(ctx, length)
	if err != nil {
		log.Fatal(err)
	}
	if err := tamarack.WriteString(memory, address, text); err != nil {
		log.Fatal(err)
	}
	if err := capitalize(ctx, address, length); err != nil {
		log.Fatal(err)
	}
	result, err := tamarack.ReadString(memory, address, length)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
	// Output: Larch
}

// Change a field of a C struct in the guest's memory.
func ExampleReadValue() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(memory (export "memory") 1)
		(data (i32.const 64) "\02\00\00\00\00\00\00\00\2a")`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()
	memory, err := instance.Memory("memory")
	if err != nil {
		log.Fatal(err)
	}

	// struct reading { uint8_t sensor; uint64_t count; char *label; }
	type Reading struct {
		Sensor uint8
		Count  uint64
		Label  uint32 // a guest pointer
	}
	const address = 64
	reading, err := tamarack.ReadValue[Reading](memory, address)
	if err != nil {
		log.Fatal(err)
	}
	reading.Count++
	if err := tamarack.WriteValue(memory, address, reading); err != nil {
		log.Fatal(err)
	}

	stored, err := tamarack.ReadValue[Reading](memory, address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stored)
	// Output: {2 43 0}
}

// Share one memory among several instances.
func ExampleNewSharedMemory() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(import "env" "memory" (memory 1 1 shared))
		(func $increment (drop (i32.atomic.rmw.add (i32.const 0) (i32.const 1))))
		(start $increment)`))
	if err != nil {
		log.Fatal(err)
	}

	onePage := wasm.Limits{Min: 1, Max: 1, HasMax: true}
	memory, err := tamarack.NewSharedMemory(wasm.MemoryType{Limits: onePage})
	if err != nil {
		log.Fatal(err)
	}
	defer memory.Close()
	var imports tamarack.Imports
	imports.Define("env", "memory", memory)
	for range 3 { // each instance has a store of its own, so they could run in parallel
		instance, err := module.Instantiate(ctx, &imports)
		if err != nil {
			log.Fatal(err)
		}
		instance.Close()
	}

	count, err := tamarack.ReadValue[uint32](memory, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(count)
	// Output: 3
}

// Make a Wasm GC struct that holds a Go value.
func ExampleStore_NewStruct() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(type $entry (struct (field $value externref) (field $visited (mut i32))))
		(func (export "visit") (param (ref $entry)) (result externref)
			(struct.set $entry $visited (local.get 0) (i32.const 1))
			(struct.get $entry $value (local.get 0)))`))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()
	visit, err := instance.Func("visit")
	if err != nil {
		log.Fatal(err)
	}

	entryType := module.Types()[0]
	entry, err := instance.Store().NewStruct(ctx, entryType, time.Minute, 0)
	if err != nil {
		log.Fatal(err)
	}
	results, err := visit.Call(ctx, entry)
	if err != nil {
		log.Fatal(err)
	}
	visited, err := entry.Get(ctx, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0], visited)
	// Output: 1m0s 1
}
