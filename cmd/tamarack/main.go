// Tamarack compiles, runs and converts WebAssembly. See docs/command.md, or run
// it with --help.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// The exit statuses that are not a guest's.
const (
	statusFailure = 1
	statusUsage   = 2
	statusTimeout = 124 // as from timeout(1)
	statusTrap    = 134 // as from abort(3)
)

// A failure is an error of a command that was used rightly. Any other error is
// one of usage.
type failure struct {
	status int
	err    error // nil if there is nothing more to say
}

func (f *failure) Error() string { return fmt.Sprint(f.err) }

// action makes run the body of a command. Its errors are failures.
func action(run func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if _, ok := errors.AsType[*failure](err); ok || err == nil {
			return err
		}
		return &failure{statusFailure, err}
	}
}

func main() {
	cmd, err := newRoot().ExecuteC()
	if failed, ok := errors.AsType[*failure](err); ok {
		if failed.err != nil {
			report(failed.err)
		}
		os.Exit(failed.status)
	}
	if err != nil {
		report(err)
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		os.Exit(statusUsage)
	}
}

// report prints an error. One about a file starts with its place, where editors look for it.
func report(err error) {
	if _, ok := err.(*fileError); ok {
		fmt.Fprintln(os.Stderr, err)
	} else {
		fmt.Fprintln(os.Stderr, "tamarack:", err)
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "tamarack",
		Short: "An optimizing WebAssembly compiler and runtime",
		Example: `  tamarack run --dir . program.wasm input.txt
  tamarack run --invoke add math.wat 2 3
  tamarack compile --emit asm math.wat`,
		Version:       "(unknown)",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		root.Version = info.Main.Version
	}
	root.Flags().BoolP("version", "V", false, "print the version")
	root.AddCommand(newRun(), newCompile(), newBuild(), newExplore(), newOpt(), newWast(), newValidate(), newParse(), newPrint())
	return root
}
