package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/internal/build"
	stage "github.com/tamarack/tamarack/internal/compile"
	core "github.com/tamarack/tamarack/internal/ir"
	irtext "github.com/tamarack/tamarack/internal/ir/text"
	"github.com/tamarack/tamarack/internal/ir/verify"
	"github.com/tamarack/tamarack/internal/stackmap"
	"github.com/tamarack/tamarack/ir"
)

func newBuild() *cobra.Command {
	var output string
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
			return buildFile(cmd.Context(), args[0], output, options)
		}),
	}
	var targets []string
	for _, target := range compile.Targets() {
		targets = append(targets, string(target))
	}
	addOutput(cmd, &output, "the `file` to write (default FILE's name with .wasm or .o, here)")
	addChoice(cmd, &options.Target, "target", "the machine to compile for", targets...)
	cmd.Flags().BoolVarP(&options.Object, "object", "c", false, "write a relocatable object, as native targets always do")
	cmd.Flags().Uint64Var(&options.StackSize, "stack-size", 0, "the `bytes` of a linked module's stack (default 1048576)")
	cmd.MarkFlagsMutuallyExclusive("object", "stack-size")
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
	} else if output == standardStream && term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("binary output would garble this terminal; name a file with -o")
	}
	in, err := readInput(path)
	if err != nil {
		return err
	}
	built, err := in.build(ctx, options)
	if err != nil {
		return err
	}
	return writeOutput(output, in, func(w io.Writer) error {
		_, err := w.Write(built.data)
		return err
	})
}

// isIR goes by a file's name too, so that one which lacks its first line is told so.
func (in input) isIR() bool {
	return irtext.IsModule(in.data) || in.isText() && strings.EqualFold(filepath.Ext(in.path), ".tir")
}

func (in input) parseIR() (*ir.Module, error) {
	if !in.isText() {
		return nil, in.blame(errors.New("this is a binary file, not the text of Tamarack's IR"))
	}
	module, err := ir.Parse(in.data)
	return module, in.blame(err)
}

// build returns an input that has what the IR in this one compiles to.
func (in input) build(ctx context.Context, options compile.Options) (input, error) {
	module, err := in.parseIR()
	if err != nil {
		return in, err
	}
	out, err := compile.Build(ctx, module, options)
	if err != nil {
		return in, in.blame(err)
	}
	return input{in.path, out.Bytes}, nil
}

// linked turns IR into a wasm module, and leaves any other input as it is.
func (in input) linked(ctx context.Context) (input, error) {
	if !in.isIR() {
		return in, nil
	}
	return in.build(ctx, compile.Options{})
}

// dumpIR prints a stage of a native object.
func dumpIR(ctx context.Context, in input, output, arch string, at stage.Stage) error {
	parsed, err := in.parseIR()
	if err != nil {
		return err
	}
	module, err := core.Open(parsed)
	if err != nil {
		return err
	}
	var text strings.Builder
	options := build.NativeOptions{Machine: build.Machines[arch]}
	if at == stage.StageStackMaps {
		var maps []stackmap.Function
		_, maps, err = build.NativeObject(ctx, module, options)
		text.Write(stackmap.AppendText(nil, maps))
	} else {
		err = build.List(ctx, &text, module, options, at == stage.StageAsm)
	}
	if fault, ok := errors.AsType[*verify.Error](err); ok {
		err = (*ir.Error)(fault)
	}
	if err != nil {
		return in.blame(err)
	}
	return writeOutput(output, in, func(w io.Writer) error {
		_, err := io.WriteString(w, text.String())
		return err
	})
}
