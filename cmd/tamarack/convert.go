package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

func newParse() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:               "parse [flags] FILE",
		Short:             "Translate text to binary",
		Long:              "Translate a module from the text format to the binary format, without validating it.",
		Example:           "  tamarack parse math.wat -o math.wasm",
		Args:              oneFile,
		ValidArgsFunction: completeFiles("wat"),
		RunE:              action(func(_ *cobra.Command, args []string) error { return parse(args[0], output) }),
	}
	addOutput(cmd, &output, "the `file` to write (default standard output)")
	addCompileMemory(cmd)
	return cmd
}

func parse(path, output string) error {
	in, err := readSource(path)
	if err != nil {
		return err
	}
	encoded, _, err := in.assemble()
	if err != nil {
		return err
	}
	return writeBinary(output, in, encoded)
}

func newPrint() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:               "print [flags] FILE",
		Short:             "Translate binary to text",
		Long:              "Print a module in the text format, whether or not it is valid.",
		Example:           "  tamarack print program.wasm | less\n  tamarack print program.wasm -o program.wat",
		Args:              oneFile,
		ValidArgsFunction: completeFiles("wasm", "wat"),
		RunE:              action(func(_ *cobra.Command, args []string) error { return printText(args[0], output) }),
	}
	addOutput(cmd, &output, "the `file` to write (default standard output)")
	addCompileMemory(cmd)
	return cmd
}

func printText(path, output string) error {
	in, err := readSource(path)
	if err != nil {
		return err
	}
	_, module, err := in.assemble()
	if err != nil {
		return err
	}
	err = writeOutput(output, in, func(w io.Writer) error { return wat.Print(w, module) })
	if _, malformed := errors.AsType[*binary.Error](err); malformed {
		return in.blame(err)
	}
	return err
}
