package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack/internal/compiler/pipeline/shrink"
)

func newOpt() *cobra.Command {
	var output string
	var passes *passFlags
	cmd := &cobra.Command{
		Use:   "opt [flags] FILE -o OUT",
		Short: "Make a module smaller",
		Long: `Optimize a module for size, and write it in the binary format.

Names and unknown custom sections stay. Sections that refer to offsets in the old
code, such as DWARF, are dropped. Sizes and what was dropped go to standard error.`,
		Example:           "  tamarack opt program.wasm -o small.wasm",
		Args:              oneFile,
		ValidArgsFunction: completeFiles("wasm", "wat"),
		PreRunE: func(*cobra.Command, []string) error {
			if output == "" {
				return errors.New("name the file to write with -o")
			}
			return nil
		},
		RunE: action(func(cmd *cobra.Command, args []string) error {
			return passes.watch(cmd.Context(), func(ctx context.Context) error {
				return optimize(ctx, args[0], output)
			})
		}),
	}
	addOutput(cmd, &output, "the `file` to write, or - for standard output")
	addCompileMemory(cmd)
	passes = addPassFlags(cmd)
	return cmd
}

func optimize(ctx context.Context, path, output string) error {
	in, err := readValid(ctx, path)
	if err != nil {
		return err
	}
	encoded, _, err := in.assemble()
	if err != nil {
		return err
	}
	result, err := shrink.Module(ctx, encoded, shrink.Options{Memory: compileMemory})
	if err != nil {
		return in.blame(err)
	}
	if err := writeBinary(output, in, result.Binary); err != nil {
		return err
	}
	for _, name := range result.Dropped {
		fmt.Fprintf(os.Stderr, "dropped the section %q, which refers to the old code\n", name)
	}
	printSizes("code", result.CodeBefore, result.CodeAfter)
	printSizes("module", len(encoded), len(result.Binary))
	return nil
}

func printSizes(what string, before, after int) {
	change := 100 * float64(after-before) / float64(max(before, 1))
	fmt.Fprintf(os.Stderr, "%-7s %d -> %d bytes (%+.1f%%)\n", what+":", before, after, change)
}
