package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack"
)

func newValidate() *cobra.Command {
	return &cobra.Command{
		Use:               "validate FILE...",
		Short:             "Check that modules are valid",
		Long:              "Check modules in the binary or the text format, or in IR, and print the first fault of each.",
		Example:           "  tamarack validate program.wasm math.wat",
		Args:              someFiles,
		ValidArgsFunction: completeFiles("wasm", "wat", "tir"),
		RunE: action(func(cmd *cobra.Command, paths []string) (result error) {
			for _, path := range paths {
				if _, err := readValid(cmd.Context(), path); err != nil {
					report(err)
					result = &failure{status: statusFailure}
				}
			}
			return result
		}),
	}
}

// readValid is readSource for a module that must be valid.
func readValid(ctx context.Context, path string) (input, error) {
	in, err := readSource(path)
	if err != nil {
		return in, err
	}
	if in.isIR() {
		_, err := in.parseIR()
		return in, err
	}
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		return in, err
	}
	return in, in.blame(engine.Validate(ctx, in.data))
}
