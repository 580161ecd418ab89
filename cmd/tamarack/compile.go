package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/compile"
	"github.com/tamarack/tamarack/internal/native"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

var stages = map[string]compile.Stage{"ir": compile.StageIR, "asm": compile.StageAsm, "stackmaps": compile.StageStackMaps}

func newCompile() *cobra.Command {
	var output, emit, arch string
	var config tamarack.Config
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
			if emit != "" {
				return dump(cmd.Context(), args[0], output, arch, stages[emit], config)
			}
			return precompile(cmd.Context(), args[0], output, arch, config)
		}),
	}
	addOutput(cmd, &output, "the `file` to write (default FILE's name with .cwasm, here; for --emit, standard output)")
	addChoice(cmd, &emit, "emit", "print this form of the code", "ir", "asm", "stackmaps")
	addChoice(cmd, &arch, "target", "compile for Linux on this architecture, not for this machine", "amd64", "arm64")
	addSemantics(cmd, &config, "make code for 'run --fuel', which may give any other `N`", "make code for 'run --deterministic'")
	addEngine(cmd, &config)
	cmd.MarkFlagsMutuallyExclusive("emit", "engine")
	cmd.MarkFlagsMutuallyExclusive("target", "engine")
	return cmd
}

// nameOutput returns output, or by default path's base name with another extension.
func nameOutput(output, path, extension string) (string, error) {
	switch {
	case output != "":
		return output, nil
	case path == standardStream:
		return "", errors.New("standard input gives the output no name; name a file with -o")
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + extension, nil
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
	if in, err = in.linked(ctx); err != nil {
		return err
	}
	engine, err := tamarack.NewEngine(config)
	if err != nil {
		return err
	}
	if arch != "" {
		var file bytes.Buffer
		if err := engine.CrossCompile(ctx, &file, arch, in.data); err != nil {
			return in.blame(err)
		}
		return writeOutput(output, in, func(w io.Writer) error {
			_, err := file.WriteTo(w)
			return err
		})
	}
	module, err := engine.Compile(ctx, in.data)
	if err != nil {
		return in.blame(err)
	}
	return writeOutput(output, in, module.Save)
}

func readForCompiler(ctx context.Context, path string) (input, *validate.Module, error) {
	in, err := readValid(ctx, path) // which locates a fault in text
	if err != nil {
		return in, nil, err
	}
	valid, err := in.validated(ctx)
	return in, valid, err
}

func (in input) validated(ctx context.Context) (*validate.Module, error) {
	_, module, err := in.assemble()
	if err != nil {
		return nil, err
	}
	return validate.Validate(ctx, module)
}

func dump(ctx context.Context, path, output, arch string, stage compile.Stage, config tamarack.Config) error {
	in, err := readValid(ctx, path)
	if err != nil {
		return err
	} else if in.isIR() {
		return dumpIR(ctx, in, output, cmp.Or(arch, compile.DefaultTarget().Arch), stage)
	}
	valid, err := in.validated(ctx)
	if err != nil {
		return err
	}
	return writeOutput(output, in, func(w io.Writer) error {
		target := cmp.Or(compile.Targets[arch], native.TargetFor(config.Checked))
		return compile.Dump(ctx, w, valid, stage, compile.Options{Target: target, Checked: config.Checked, Semantics: semanticsOf(config)})
	})
}
