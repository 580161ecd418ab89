package emscripten_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/emscripten"
	"github.com/tamarack/tamarack/wasi"
)

// Run a command that needs one of Emscripten's imports.
func ExampleImports() {
	ctx := context.Background()
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, []byte(`
		(import "env" "emscripten_notify_memory_growth" (func $grown (param i32)))
		(memory 1)
		(func (export "_start")
			(drop (memory.grow (i32.const 1)))
			(call $grown (i32.const 0)))`))
	if err != nil {
		log.Fatal(err)
	}

	config := wasi.Config{Stdout: os.Stdout}
	if err := wasi.Run(ctx, module, config, emscripten.Imports(module)); err != nil {
		log.Fatal(err)
	}
	fmt.Println("finished")
	// Output: finished
}
