package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

type cell struct{ program, engine string }

// results keeps the best figures of each program on each engine. A pair that
// has failed once has none.
type results struct {
	programs []program
	engines  []engine
	best     map[cell]figures
	failed   map[cell]bool
}

func (r *results) record(at cell, measured figures, err error) {
	if err != nil {
		r.failed[at] = true
		delete(r.best, at)
		return
	}
	if earlier, ok := r.best[at]; ok {
		for m := range measured {
			measured[m] = min(measured[m], earlier[m])
		}
	}
	r.best[at] = measured
}

var tables = []struct {
	title  string
	metric metric
	pauses bool // it shows the programs that measure pauses, rather than the others
}{
	{"Run time, ms", runTime, false},
	{"Compile time, ms", compileTime, false},
	{"Peak memory while compiling, MB", compilePeak, false},
	{"Peak memory, MB", runPeak, false},
	{"Longest pause, ms", longestPause, true},
	{"Peak memory with that pause, MB", runPeak, true},
}

func (r *results) String() string {
	var out strings.Builder
	for _, table := range tables {
		programs := slices.DeleteFunc(slices.Clone(r.programs), func(p program) bool { return p.Pause != table.pauses })
		if len(programs) == 0 {
			continue
		}
		w := tabwriter.NewWriter(&out, 0, 0, 3, ' ', tabwriter.AlignRight)
		for _, row := range r.rows(table.title, programs, table.metric) {
			_, _ = fmt.Fprintf(w, "%s\t\n", strings.Join(row, "\t"))
		}
		_ = w.Flush() // a Builder does not fail
		out.WriteByte('\n')
	}
	return out.String()
}

func (r *results) rows(title string, programs []program, m metric) [][]string {
	row := func(label string, text func(engine string) string) []string {
		cells := []string{label}
		for _, e := range r.engines {
			cells = append(cells, text(e.name))
		}
		return cells
	}
	rows := [][]string{row(title, func(engine string) string { return engine })}
	for i, p := range programs {
		rows = append(rows, row(p.Name, func(engine string) string { return r.format(engine, programs[i:i+1], m) }))
	}
	return append(rows, row("geometric mean", func(engine string) string { return r.format(engine, programs, m) }))
}

// format gives an engine's mean over programs, and its ratio to the baseline's.
func (r *results) format(engine string, programs []program, m metric) string {
	mean, ok := r.mean(engine, programs, m)
	if !ok {
		return "failed"
	}
	if base, ok := r.mean(baseline, programs, m); ok && engine != baseline {
		return fmt.Sprintf("%.1f %5.2f×", mean, mean/base)
	}
	return fmt.Sprintf("%.1f", mean)
}

// mean returns a geometric mean, if the engine has run all of the programs.
func (r *results) mean(engine string, programs []program, m metric) (float64, bool) {
	var logs float64
	for _, p := range programs {
		measured, ok := r.best[cell{p.Name, engine}]
		if !ok {
			return 0, false
		}
		logs += math.Log(measured[m])
	}
	return math.Exp(logs / float64(len(programs))), true
}
