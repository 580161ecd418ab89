// Tamarack compiles, runs and converts WebAssembly. See docs/reference/command.md, or run
// it with --help.
package main

// Each command is in the file of its name, except that convert.go has parse and print.
// The run command also uses grants.go, invoke.go, profile.go and outcome.go. All commands
// share flags.go, input.go and output.go, and blame.go, which names the file in an error.

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// The exit statuses that are not a guest's.
const (
	statusFailure = 1
	statusUsage   = 2
	statusTimeout = 124 // as from timeout(1)
	statusTrap    = 134 // as from abort(3)
)

// A failure is an error from running a command, with the exit status for it. Any other
// error is a mistake in the command line.
type failure struct {
	status int
	err    error // nil if there is nothing more to say
}

func (f *failure) Error() string { return fmt.Sprint(f.err) }

// action wraps the body of a command, and turns its errors into failures.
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
		fmt.Fprintln(os.Stderr, advice(cmd, os.Args[1:]))
		os.Exit(statusUsage)
	}
}

// advice returns the line to print after a mistake in the command line. It looks for a
// file's name that was taken for a flag or a command.
func advice(cmd *cobra.Command, args []string) string {
	for _, arg := range args {
		switch info, err := os.Stat(arg); {
		case err != nil || info.IsDir():
		case strings.HasPrefix(arg, "-"):
			return fmt.Sprintf("The file %q was taken for a flag; write %q.", arg, "./"+arg)
		case !cmd.HasParent() && arg == args[0]:
			return "To run a module, use 'tamarack run FILE'."
		}
	}
	return fmt.Sprintf("Run '%s --help' for usage.", cmd.CommandPath())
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
