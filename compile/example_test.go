package compile_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/ir"
)

// Build a function, and run it in the sandbox.
func ExampleLoad() {
	ctx := context.Background()

	var m ir.Module
	signature := ir.Signature{Params: []ir.Type{ir.I64}, Results: []ir.Type{ir.I64}}
	b := m.NewFunc(ir.Export, "square", signature).Build()
	b.Return(b.Binary(ir.Mul, b.Param(0), b.Param(0)))

	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := compile.Load(ctx, engine, &m, compile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	instance, err := module.Instantiate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer instance.Close()
	square, err := tamarack.Func1[int64, int64](instance, "square")
	if err != nil {
		log.Fatal(err)
	}
	result, err := square(ctx, 12)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
	// Output: 144
}

// Make an ELF object, and read its stack maps.
func ExampleBuild() {
	m, err := ir.Parse([]byte(`tir 1
		import func collect()
		export func keep(%object: ref) -> ref {
			stack_map[7] 42
			call[collect]
			return %object
		}`))
	if err != nil {
		log.Fatal(err)
	}
	out, err := compile.Build(context.Background(), m, compile.Options{Target: compile.AMD64})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", out.Bytes[:4])
	for _, f := range out.StackMaps {
		for _, call := range f.Calls {
			fmt.Println(f.Func, call.ID, call.Extra, call.Refs)
		}
	}
	// Output:
	// "\x7fELF"
	// keep 7 [42] [[rsp+0]:8]
}
