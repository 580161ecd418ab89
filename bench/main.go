// Bench runs a folder of programs on Tamarack and its peers, checks each
// output, and prints what the runs cost. docs/reference/benchmarks.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"
)

const usage = `usage: go run . [flags] [FOLDER]

FOLDER holds a manifest.json: corpus (the default, which corpus/build.sh fills),
workloads, loops, or one of your own.

`

type options struct {
	folder            string
	engines, programs []string // empty for all
	rounds            int
	timeout           time.Duration
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, parseFlags())
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func parseFlags() options {
	o := options{folder: "corpus"}
	list := func(names *[]string) func(string) error {
		return func(value string) error {
			*names = append(*names, strings.Split(value, ",")...)
			return nil
		}
	}
	flag.Func("engines", "comma-separated `names` among tamarack, wazero, wazy, wasmtime and v8 (default all that can run; for loops, wasmtime and tamarack)", list(&o.engines))
	flag.Func("programs", "comma-separated `names` of programs or groups in the manifest (default all)", list(&o.programs))
	flag.IntVar(&o.rounds, "rounds", 3, "runs of each program on each engine; the best counts")
	flag.DurationVar(&o.timeout, "timeout", 2*time.Minute, "limit on one run")
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 1 || o.rounds < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if flag.NArg() == 1 {
		o.folder = flag.Arg(0)
	}
	return o
}

func run(ctx context.Context, o options) (err error) {
	scratch, err := os.MkdirTemp("", "tamarack-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	programs, err := loadPrograms(o.folder, o.programs, scratch)
	if err != nil {
		return err
	}
	engines, err := prepareEngines(ctx, o.engines, programs, scratch)
	if err != nil {
		return err
	}
	r := results{programs: programs, engines: engines, best: map[cell]figures{}, failed: map[cell]bool{}}
	for round := range o.rounds {
		for i, p := range programs {
			log.Printf("round %d of %d: %s", round+1, o.rounds, p.Name)
			for turn := range engines {
				e := engines[(round+i+turn)%len(engines)]
				at := cell{p.Name, e.name}
				if r.failed[at] {
					continue
				}
				measured, err := measure(ctx, e, p, o.timeout, scratch)
				if ctx.Err() != nil {
					return ctx.Err()
				}
				if err != nil {
					log.Printf("%s on %s: %v", p.Name, e.name, err)
				}
				r.record(at, measured, err)
			}
		}
	}
	if _, err := os.Stdout.WriteString(r.String()); err != nil {
		return err
	}
	if len(r.failed) > 0 {
		return fmt.Errorf("%d of %d pairs of program and engine failed", len(r.failed), len(programs)*len(engines))
	}
	return nil
}

// choose returns the items with the given names in that order, or all of them
// if there are no names.
func choose[T fmt.Stringer](kind string, all []T, names []string) ([]T, error) {
	if len(names) == 0 {
		return all, nil
	}
	var chosen []T
	for _, name := range names {
		i := slices.IndexFunc(all, func(item T) bool { return item.String() == name })
		if i < 0 {
			return nil, fmt.Errorf("no %s is named %q; there are %v", kind, name, all)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}
