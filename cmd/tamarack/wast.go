package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/tool/wast"
)

func newWast() *cobra.Command {
	var config tamarack.Config
	var reload bool
	cmd := &cobra.Command{
		Use:   "wast [flags] FILE...",
		Short: "Run test scripts",
		Long: `Run scripts in the format of the official test suite. Print each failure, and end
with 'N passed, N failed', counting every assertion. What cannot be run has failed.`,
		Example:           "  tamarack wast testsuite/*.wast\n  tamarack wast --engine interpreter --gc-stress testsuite/struct.wast",
		Args:              someFiles,
		ValidArgsFunction: completeFiles("wast"),
		RunE: action(func(cmd *cobra.Command, paths []string) error {
			var options wast.Options
			if reload {
				options.Reload = wast.SaveAndLoad
			}
			return runScripts(cmd.Context(), paths, config, options)
		}),
	}
	addEngine(cmd, &config)
	cmd.Flags().BoolVar(&config.GCStress, "gc-stress", false, "collect, and move every object, at each opportunity")
	cmd.Flags().BoolVar(&reload, "reload", false, "save and load each module before it is used")
	return cmd
}

func runScripts(ctx context.Context, paths []string, config tamarack.Config, options wast.Options) error {
	engine, err := tamarack.NewEngine(config)
	if err != nil {
		return err
	}
	var passed, failed int
	for _, path := range paths {
		in, err := readInput(path)
		if err != nil {
			report(err)
			failed++
			continue
		}
		result := wast.Run(ctx, engine, in.path, in.data, options)
		for _, failure := range result.Failures {
			fmt.Fprintln(os.Stderr, failure)
		}
		passed += result.Passed
		failed += result.Failed
	}
	if _, err := fmt.Printf("%d passed, %d failed\n", passed, failed); err != nil {
		return err
	}
	if failed == 0 {
		return nil
	}
	return &failure{status: statusFailure}
}
