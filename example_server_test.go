package tamarack_test

import (
	"errors"
	"fmt"

	"github.com/tamarack/tamarack"
)

func ExampleSnapshot() {
	module := must(exampleEngine.Compile(background, []byte(`
		(global $n (mut i32) (i32.const 0))
		(func (export "next") (result i32)
			(global.set $n (i32.add (global.get $n) (i32.const 1)))
			(global.get $n))`)))
	next := func(instance *tamarack.Instance) int32 {
		return must(must(tamarack.Func0[int32](instance, "next"))(background))
	}

	original := must(module.Instantiate(background))
	next(original)
	snapshot := must(original.Snapshot(background))
	defer func() { _ = snapshot.Close() }()
	check(original.Close())

	for range 2 {
		fork := must(snapshot.Fork(background))
		fmt.Println(next(fork), next(fork))
		check(fork.Close())
	}
	// Output:
	// 2 3
	// 2 3
}

func ExampleLimits() {
	module := must(exampleEngine.Compile(background, []byte(`
		(memory 1)
		(func (export "hoard") (loop (br_if 0 (memory.grow (i32.const 1)))))`)))

	store := must(exampleEngine.NewStoreWith(tamarack.Limits{Memory: 1 << 20, Stack: 64 << 10, StopAtLimit: true}))
	defer func() { _ = store.Close() }()
	hoard := must(tamarack.Proc0(must(store.Instantiate(background, module)), "hoard"))
	if limit, ok := errors.AsType[*tamarack.LimitError](hoard(background)); ok {
		fmt.Println(limit)
	}
	// Output: too many bytes of memory: 1114112 needed, but the limit is 1048576
}
