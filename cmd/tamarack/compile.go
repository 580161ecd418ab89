package main

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack"
)

func newCompile() *cobra.Command {
	var output, emit, arch string
	var config tamarack.Config
	var passes *passFlags
	cmd := &cobra.Command{
		Use:   "compile [flags] FILE",
		Short: "Compile a module ahead of time, or print what the compiler makes of it",
		Long: `Compile every function of a module, and write a file for 'run --allow-precompiled'.
Only this build of tamarack can run that file.

With --emit, print the optimized IR, the machine code or the stack maps instead. For
a FILE in IR, those are of the native object that 'build' makes.`,
		Example: `  tamarack compile program.wasm -o program.cwasm
  tamarack compile --target arm64 program.wasm
  tamarack compile --emit asm math.wat`,
		Args:              oneFile,
		ValidArgsFunction: completeFiles("wasm", "wat", "tir"),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			return passes.watch(cmd.Context(), func(ctx context.Context) error {
				if emit != "" {
					return emitForm(ctx, args[0], output, arch, forms[emit], config)
				}
				return precompile(ctx, args[0], output, arch, config)
			})
		}),
	}
	addOutput(cmd, &output, "the `file` to write (default FILE's name with .cwasm, here; for --emit, standard output)")
	addChoice(cmd, &emit, "emit", "print this form of the code", "ir", "asm", "stackmaps")
	addChoice(cmd, &arch, "target", "compile for Linux on this architecture, not for this machine", "amd64", "arm64")
	addSemantics(cmd, &config, "make code for 'run --fuel', which may give any other `N`", "make code for 'run --deterministic'")
	addEngine(cmd, &config)
	cmd.MarkFlagsMutuallyExclusive("emit", "engine")
	cmd.MarkFlagsMutuallyExclusive("target", "engine")
	addCompileMemory(cmd)
	passes = addPassFlags(cmd)
	return cmd
}

func precompile(ctx context.Context, path, output, arch string, config tamarack.Config) error {
	output, err := nameOutput(output, path, ".cwasm")
	if err != nil {
		return err
	}
	in, err := readSource(path)
	if err != nil {
		return err
	}
	in, err = in.linked(ctx)
	if err != nil {
		return err
	}
	if err := checkBinaryOutput(output); err != nil {
		return err
	}
	engine, err := newEngine(config)
	if err != nil {
		return err
	}
	if arch != "" {
		return writeOutput(output, in, func(w io.Writer) error {
			err := engine.CrossCompile(ctx, w, arch, in.data)
			if _, writing := errors.AsType[*fs.PathError](err); writing {
				return err
			}
			return in.blame(err)
		})
	}
	module, err := engine.Compile(ctx, in.data)
	if err != nil {
		return in.blame(err)
	}
	return writeOutput(output, in, module.Save)
}
