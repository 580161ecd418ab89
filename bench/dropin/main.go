//go:build linux

// Dropin runs other people's tests and benchmarks twice: on wazero, and on the
// drop-in that replaces it. docs/reference/dropin-proof.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"time"
)

const usage = `usage: go run ./dropin COMMAND [flags] [LIBRARY...]

  test    run the libraries' tests on both engines, and fail if any passes only on wazero
  bench   run their benchmarks on both engines, and print a table in Markdown
  fetch   only download and prepare them

The libraries are %s; by default, all.

`

type options struct {
	checkout   string // the root of Tamarack's repository
	buildCache string // Go's
	scratch    string
	quick      bool
	baseline   bool
	fresh      bool
	timeout    time.Duration
	filter     string
	rounds     int
	benchtime  time.Duration
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		log.Fatal("dropin: ", err)
	}
}

func run(ctx context.Context, args []string) error {
	var o options
	flags := o.flags()
	commands := map[string]func(context.Context, *options, []library) error{
		"test":  testLibraries,
		"bench": benchLibraries,
		"fetch": fetchLibraries,
	}
	if len(args) == 0 || commands[args[0]] == nil {
		flags.Usage()
		os.Exit(2)
	}
	_ = flags.Parse(args[1:]) // it exits on an error
	if o.rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	chosen, err := chooseLibraries(flags.Args(), o.quick)
	if err != nil {
		return err
	}
	if err := o.findFolders(ctx); err != nil {
		return err
	}
	return commands[args[0]](ctx, &o, chosen)
}

func (o *options) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("dropin", flag.ExitOnError)
	flags.StringVar(&o.scratch, "scratch", "", "`folder` for sources, binaries and logs (default tamarack-dropin in the user's cache folder)")
	flags.BoolVar(&o.quick, "quick", false, "take only a few quick packages")
	flags.BoolVar(&o.baseline, "baseline", false, "test: run on wazero alone")
	flags.BoolVar(&o.fresh, "fresh", false, "copy the sources again, and run the tests on wazero even if its results are recorded")
	flags.DurationVar(&o.timeout, "timeout", 10*time.Minute, "limit on one process")
	flags.StringVar(&o.filter, "filter", ".", "bench: a `pattern` of benchmarks, as for go test -bench")
	flags.IntVar(&o.rounds, "rounds", 3, "bench: runs of each benchmark on each engine; the median counts")
	flags.DurationVar(&o.benchtime, "benchtime", 200*time.Millisecond, "bench: how long one run is to take on wazero")
	flags.Usage = func() {
		fmt.Fprintf(os.Stderr, usage, strings.Join(libraryNames(), ", "))
		flags.PrintDefaults()
	}
	return flags
}

func (o *options) findFolders(ctx context.Context) error {
	checkout, err := goCommand(ctx, ".", nil, "list", "-m", "-f", "{{.Dir}}", tamarackModule)
	if err != nil {
		return fmt.Errorf("run this in the folder bench: %w", err)
	}
	o.checkout = strings.TrimSpace(checkout)
	buildCache, err := goCommand(ctx, ".", nil, "env", "GOCACHE")
	if err != nil {
		return err
	}
	o.buildCache = strings.TrimSpace(buildCache)
	if o.scratch == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return err
		}
		o.scratch = filepath.Join(cache, "tamarack-dropin")
	}
	o.scratch, err = filepath.Abs(o.scratch)
	return err
}

func fetchLibraries(ctx context.Context, o *options, chosen []library) error {
	return eachWorkspace(ctx, o, chosen, func(w *workspace) error {
		for _, e := range engines {
			if _, err := w.listPackages(ctx, e, w.testPatterns()); err != nil {
				return err
			}
		}
		return nil
	})
}
