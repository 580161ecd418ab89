// Minigo compiles a small part of Go through Tamarack's IR builder, and runs it in
// the sandbox or writes it for any target:
//
//	go run ./examples/minigo examples/minigo/tour.mini
//	go run ./examples/minigo -target wasm64 -o tour.wasm examples/minigo/tour.mini
//	go run ./examples/minigo -target amd64 -o tour.o examples/minigo/tour.mini && cc tour.o
//
// The language has int, bool and string; arrays and slices of int, both on the
// stack; functions with any control flow but switch, range and defer; and len,
// make, print and println, which write to standard output.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/wasi"
)

func main() {
	var options compile.Options
	flag.StringVar((*string)(&options.Target), "target", "wasm32", fmt.Sprint("one of ", compile.Targets()))
	flag.BoolVar(&options.Object, "c", false, "write a wasm object, to be linked with wasi-libc")
	output := flag.String("o", "", "the `file` to write; without it, the program is run")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: minigo [flags] FILE")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := run(context.Background(), flag.Arg(0), *output, options, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, path, output string, options compile.Options, stdout io.Writer) error {
	isWasm := options.Target == compile.Wasm32 || options.Target == compile.Wasm64
	module, err := translate(path, options.Object || !isWasm)
	if err != nil {
		return err
	}
	if output != "" {
		out, err := compile.Build(ctx, module, options)
		if err != nil {
			return err
		}
		return os.WriteFile(output, out.Bytes, 0o666)
	}
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		return err
	}
	program, err := compile.Load(ctx, engine, module, options)
	if err != nil {
		return err
	}
	return wasi.Run(ctx, program, wasi.Config{Stdout: stdout})
}
