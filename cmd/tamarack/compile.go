package main

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/compile"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

var stages = map[string]compile.Stage{"ir": compile.StageIR, "asm": compile.StageAsm}

func newCompile() *cobra.Command {
	var output, emit string
	var config tamarack.Config
	cmd := &cobra.Command{
		Use:   "compile [flags] FILE",
		Short: "Compile a module ahead of time, or print what the compiler makes of it",
		Long: `Compile every function of a module, and write a file for 'run --allow-precompiled'.
Only this build of tamarack can run that file.

With --emit, print the optimized IR or the machine code instead.`,
		Example: `  tamarack compile program.wasm -o program.cwasm
  tamarack compile --emit asm math.wat`,
		Args:              oneFile,
		ValidArgsFunction: completeFiles("wasm", "wat"),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			if emit != "" {
				return dump(cmd.Context(), args[0], output, stages[emit])
			}
			return precompile(cmd.Context(), args[0], output, config)
		}),
	}
	addOutput(cmd, &output, "the `file` to write (default FILE's name with .cwasm, here; for --emit, standard output)")
	addChoice(cmd, &emit, "emit", "print this form of the code", "ir", "asm")
	addEngine(cmd, &config.Backend)
	cmd.MarkFlagsMutuallyExclusive("emit", "engine")
	return cmd
}

func precompile(ctx context.Context, path, output string, config tamarack.Config) error {
	if output == "" {
		if path == standardStream {
			return errors.New("standard input gives the output no name; name a file with -o")
		}
		output = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + ".cwasm"
	}
	in, err := readSource(path)
	if err != nil {
		return err
	}
	engine, err := tamarack.NewEngine(config)
	if err != nil {
		return err
	}
	module, err := engine.Compile(ctx, in.data)
	if err != nil {
		return in.blame(err)
	}
	return writeOutput(output, in, module.Save)
}

func dump(ctx context.Context, path, output string, stage compile.Stage) error {
	in, err := readValid(ctx, path) // which locates a fault in text
	if err != nil {
		return err
	}
	_, module, err := in.assemble()
	if err != nil {
		return err
	}
	valid, err := validate.Validate(ctx, module)
	if err != nil {
		return err
	}
	return writeOutput(output, in, func(w io.Writer) error { return compile.Dump(ctx, w, valid, stage, compile.Options{}) })
}
