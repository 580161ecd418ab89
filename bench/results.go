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
	title    string
	metric   metric
	headline metric // of the programs that it shows
}{
	{"Run time, ms", runTime, runTime},
	{"Compile time, ms", compileTime, runTime},
	{"Peak memory while compiling, MB", compilePeak, runTime},
	{"Peak memory, MB", runPeak, runTime},
	{"Longest pause, ms", longestPause, longestPause},
	{"Peak memory with that pause, MB", runPeak, longestPause},
	{"Time per call, ns", callTime, callTime},
}

func (r *results) String() string {
	var out strings.Builder
	for _, table := range tables {
		programs := slices.DeleteFunc(slices.Clone(r.programs), func(p program) bool { return p.headline() != table.headline })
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
	var groups []string // in order of appearance
	members := map[string][]program{}
	for i, p := range programs {
		rows = append(rows, row(p.Name, func(engine string) string { return r.format(engine, programs[i:i+1], m) }))
		if members[p.Group] == nil {
			groups = append(groups, p.Group)
		}
		members[p.Group] = append(members[p.Group], p)
	}
	for _, group := range groups {
		label := strings.TrimSpace(group + " geometric mean")
		rows = append(rows, row(label, func(engine string) string { return r.format(engine, members[group], m) }))
	}
	return rows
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
