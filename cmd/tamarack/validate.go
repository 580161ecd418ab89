package main

import (
	"github.com/spf13/cobra"
)

func newValidate() *cobra.Command {
	cmd := &cobra.Command{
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
	addCompileMemory(cmd)
	return cmd
}
