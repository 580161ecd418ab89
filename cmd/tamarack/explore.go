package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack/internal/tool/explore"
)

func newExplore() *cobra.Command {
	var output, function string
	cmd := &cobra.Command{
		Use:   "explore [flags] FILE",
		Short: "Write a web page that shows how one function is compiled",
		Long: `Write one self-contained HTML page that shows a function's WebAssembly, its IR after
each pass and its machine code side by side. Pointing at a line marks what it came
from and what it became.`,
		Example: `  tamarack explore math.wat
  tamarack explore program.wasm --function parse_line -o parse.html`,
		Args:              oneFile,
		ValidArgsFunction: completeFiles("wasm", "wat"),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			return writePage(cmd.Context(), args[0], output, function)
		}),
	}
	addOutput(cmd, &output, "the `file` to write (default FILE's name with .html, here)")
	cmd.Flags().StringVarP(&function, "function", "f", "", "the function's `name` or index (default main, or else the largest export)")
	addCompileMemory(cmd)
	return cmd
}

func writePage(ctx context.Context, path, output, choice string) error {
	output, err := nameOutput(output, path, ".html")
	if err != nil {
		return err
	}
	in, err := readSource(path)
	if err != nil {
		return err
	}
	valid, err := in.validatedOnce(ctx)
	if err != nil {
		return err
	}
	module := explore.New(valid)
	module.Memory = compileMemory
	function, err := module.Choose(choice)
	if err != nil {
		return in.blame(err)
	}
	err = writeOutput(output, in, func(w io.Writer) error { return module.WritePage(w, filepath.Base(in.path), function) })
	if err == nil && !isStandardOutput(output) {
		fmt.Fprintf(os.Stderr, "%s shows function %d, %s\n", output, function, module.Name(function))
	}
	return err
}
