package emscripten_test

import (
	"context"
	"fmt"
	"os"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/emscripten"
	"github.com/tamarack/tamarack/wasi"
)

func ExampleImports() {
	ctx := context.Background()
	module := must(must(tamarack.NewEngine(tamarack.Config{})).Compile(ctx, []byte(`
		(import "env" "emscripten_notify_memory_growth" (func $grown (param i32)))
		(memory 1)
		(func (export "_start") (drop (memory.grow (i32.const 1))) (call $grown (i32.const 0)))`)))

	err := wasi.Run(ctx, module, wasi.Config{Stdout: os.Stdout}, emscripten.Imports(module))
	fmt.Println(err)
	// Output: <nil>
}
