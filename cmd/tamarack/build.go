package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack/compile"
)

func newBuild() *cobra.Command {
	var output string
	var passes *passFlags
	options := compile.Options{Target: compile.Wasm32}
	cmd := &cobra.Command{
		Use:   "build [flags] FILE",
		Short: "Compile Tamarack's IR to WebAssembly or to a native object",
		Long: `Compile a module in the text form of Tamarack's IR.

For wasm the output is a module that runs by itself or, with -c, a relocatable
object for wasm-ld. For a native target it is an ELF object for the C compiler.`,
		Example: `  tamarack build program.tir -o program.wasm
  tamarack build program.tir --target wasm32 -c -o program.o
  tamarack build program.tir --target amd64 -o program.o && cc program.o`,
		Args:              oneFile,
		ValidArgsFunction: completeFiles("tir"),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			return passes.watch(cmd.Context(), func(ctx context.Context) error {
				return buildFile(ctx, args[0], output, options)
			})
		}),
	}
	var targets []string
	for _, target := range compile.Targets() {
		targets = append(targets, string(target))
	}
	addOutput(cmd, &output, "the `file` to write (default FILE's name with .wasm or .o, here)")
	addChoice(cmd, &options.Target, "target", "the machine to compile for", targets...)
	cmd.Flags().BoolVarP(&options.Object, "object", "c", false, "write a relocatable object, as native targets always do")
	addSize(cmd, "stack-size", "the `SIZE` of a linked module's stack (default 1MiB)", func(size uint64) { options.StackSize = size })
	cmd.MarkFlagsMutuallyExclusive("object", "stack-size")
	passes = addPassFlags(cmd)
	return cmd
}

func buildFile(ctx context.Context, path, output string, options compile.Options) error {
	extension := ".o"
	if !options.Object && strings.HasPrefix(string(options.Target), "wasm") {
		extension = ".wasm"
	}
	output, err := nameOutput(output, path, extension)
	if err != nil {
		return err
	}
	in, err := readInput(path)
	if err != nil {
		return err
	}
	built, err := in.build(ctx, options)
	if err != nil {
		return err
	}
	return writeBinary(output, in, built.data)
}
