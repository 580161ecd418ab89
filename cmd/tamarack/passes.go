package main

import (
	"cmp"
	"context"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack/internal/compiler/pass"
)

// passFlags are the flags that show a compiler engineer what the passes do.
type passFlags struct{ log pass.Log }

func addPassFlags(cmd *cobra.Command) *passFlags {
	flags := &passFlags{log: pass.Log{Out: os.Stderr}}
	cmd.Flags().BoolVar(&flags.log.Time, "time-passes", false, "print the time that each pass of the compiler takes to standard error")
	cmd.Flags().StringSliceVar(&flags.log.DumpAfter, "dump-after", nil, "print each function's IR to standard error after this `PASS`, or after all")
	return flags
}

// watch calls compile with a context under which the passes are timed and dumped as the flags ask.
func (flags *passFlags) watch(ctx context.Context, compile func(context.Context) error) error {
	if !flags.log.Time && len(flags.log.DumpAfter) == 0 {
		return compile(ctx)
	}
	// With one worker the dumps come in the same order every time, and no pass waits for a processor.
	runtime.GOMAXPROCS(1)
	err := compile(pass.WithObserver(ctx, flags.log.Observe))
	return cmp.Or(err, flags.log.Finish())
}
