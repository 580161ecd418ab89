//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
)

// A timing is one line of a benchmark's output.
type timing struct {
	name        string
	iterations  int
	nanoseconds float64 // for each iteration
}

var timingLine = regexp.MustCompile(`(?m)^Benchmark(\S+)\s+(\d+)\s+(\d+(?:\.\d+)?) ns/op`)

func parseTimings(output []byte) (timings []timing) {
	suffix := fmt.Sprint("-", runtime.GOMAXPROCS(0))
	for _, match := range timingLine.FindAllStringSubmatch(string(output), -1) {
		// The pattern admits only numbers.
		iterations, _ := strconv.Atoi(match[2])
		nanoseconds, _ := strconv.ParseFloat(match[3], 64)
		timings = append(timings, timing{strings.TrimSuffix(match[1], suffix), iterations, nanoseconds})
	}
	return timings
}

// exactPattern returns the value of -test.bench that selects one benchmark.
func exactPattern(name string) string {
	return "^Benchmark" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

func benchLibraries(ctx context.Context, o *options, chosen []library) error {
	var sections []section
	err := eachWorkspace(ctx, o, chosen, func(w *workspace) error {
		s := section{library: w.name, ours: w.ours}
		packages, err := w.listPackages(ctx, wazero, w.benchmarks)
		if err != nil {
			return err
		}
		for _, pkg := range packages {
			rows, err := w.benchPackage(ctx, pkg)
			if err != nil {
				return err
			}
			s.rows = append(s.rows, rows...)
		}
		if len(s.rows) > 0 {
			sections = append(sections, s)
		}
		return nil
	})
	// What was measured before an error is still worth having.
	fmt.Print(markdown(sections))
	if err == nil && len(sections) == 0 {
		return fmt.Errorf("no benchmark matches %q", o.filter)
	}
	return err
}

// benchPackage first runs the benchmarks on wazero, to learn their names and how many iterations suit each.
func (w *workspace) benchPackage(ctx context.Context, pkg string) (rows []row, err error) {
	for _, e := range engines {
		b := testBinary{w, e, pkg}
		if err := b.build(ctx); err != nil {
			return nil, err
		}
	}
	trial, err := testBinary{w, wazero, pkg}.bench(ctx, w.filter, w.benchtime.String())
	if err != nil {
		return nil, err
	}
	timings := parseTimings(trial.output)
	slices.SortFunc(timings, func(a, b timing) int { return strings.Compare(a.name, b.name) })
	for _, t := range timings {
		r, err := w.compareBenchmark(ctx, pkg, t)
		if err != nil {
			return nil, err
		}
		log.Printf("%s: %s: %.2f", w.name, r.name, r.ratios()[perIteration])
		rows = append(rows, r)
	}
	return rows, nil
}

// compareBenchmark has both engines do the same number of iterations, so that their memory can be compared too.
func (w *workspace) compareBenchmark(ctx context.Context, pkg string, trial timing) (row, error) {
	samples := map[engine][]figures{}
	order := slices.Clone(engines)
	for range w.rounds {
		for _, e := range order {
			sample, err := testBinary{w, e, pkg}.sample(ctx, trial)
			if err != nil {
				return row{}, err
			}
			samples[e] = append(samples[e], sample)
		}
		slices.Reverse(order)
	}
	name := strings.TrimPrefix(trial.name, "_")
	if pkg != "." && len(w.benchmarks) > 1 {
		name = path.Base(pkg) + ": " + name
	}
	return row{name, medians(samples[wazero]), medians(samples[tamarack])}, nil
}

// sample runs one benchmark in a process of its own.
func (b testBinary) sample(ctx context.Context, trial timing) (figures, error) {
	if err := resetOwnPeak(); err != nil {
		return figures{}, err
	}
	finished, err := b.bench(ctx, exactPattern(trial.name), fmt.Sprint(trial.iterations, "x"))
	if err != nil {
		return figures{}, err
	}
	timings := parseTimings(finished.output)
	if len(timings) != 1 {
		return figures{}, fmt.Errorf("%s gave %d results on %s; see %s", trial.name, len(timings), b.engine, b.path(".log"))
	}
	return figures{
		perIteration: timings[0].nanoseconds,
		wholeProcess: float64(finished.elapsed),
		peakMemory:   float64(finished.peak),
	}, nil
}

// resetOwnPeak is needed because a child's peak memory starts at its parent's.
func resetOwnPeak() error {
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

func (b testBinary) bench(ctx context.Context, pattern, benchtime string) (process, error) {
	// With -test.v, nothing that a benchmark prints comes between its name and its result.
	finished, err := b.run(ctx, b.timeout,
		"-test.v", "-test.run=^$", "-test.bench="+pattern, "-test.skip="+b.skippedBenchmarks, "-test.benchtime="+benchtime)
	if err == nil && finished.failed {
		err = fmt.Errorf("a benchmark fails on %s; see %s", b.engine, b.path(".log"))
	}
	return finished, err
}
