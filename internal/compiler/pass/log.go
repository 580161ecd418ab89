package pass

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/tamarack/tamarack/internal/ssa/tir"
)

// EveryPass, in Log.DumpAfter, stands for all passes that leave IR.
const EveryPass = "all"

// A Log prints the IR after some passes, and adds up the time that each pass takes. Its
// method Observe is an Observer.
type Log struct {
	Out io.Writer
	// DumpAfter names passes. A hyphen may stand for a space.
	DumpAfter []string
	// Time makes Finish print a table of times.
	Time bool

	mu     sync.Mutex
	totals []total // in the order in which the passes first ran
	err    error   // of the first write that failed
}

// A total is what one pass of one stage has taken for all functions.
type total struct {
	stage, pass string
	leavesIR    bool
	runs        int
	took        time.Duration
}

// flagName returns a pass's name as one word.
func flagName(pass string) string { return strings.ReplaceAll(pass, " ", "-") }

// selects reports whether an entry of DumpAfter stands for a pass.
func selects(wanted, pass string) bool {
	return wanted == EveryPass || flagName(wanted) == flagName(pass)
}

// Observe records a pass.
func (l *Log) Observe(r Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	sum := l.totalFor(r)
	sum.runs++
	sum.took += r.Took

	wanted := slices.ContainsFunc(l.DumpAfter, func(wanted string) bool { return selects(wanted, r.Pass) })
	if wanted && r.IR != nil {
		_, err := fmt.Fprintf(l.Out, ";; function %d after %s (stage %s)\n%s\n", r.FuncIndex, r.Pass, r.Stage, tir.Print(r.IR))
		l.err = cmp.Or(l.err, err)
	}
}

func (l *Log) totalFor(r Report) *total {
	i := slices.IndexFunc(l.totals, func(t total) bool { return t.stage == r.Stage && t.pass == r.Pass })
	if i < 0 {
		i = len(l.totals)
		l.totals = append(l.totals, total{stage: r.Stage, pass: r.Pass, leavesIR: r.IR != nil})
	}
	return &l.totals[i]
}

// Finish prints the times, if they were asked for, once compiling is over. It returns an error
// if passes ran but an entry of DumpAfter named none that leaves IR.
func (l *Log) Finish() error {
	if err := cmp.Or(l.err, l.checkNames()); err != nil {
		return err
	}
	if !l.Time {
		return nil
	}
	return l.printTimes()
}

func (l *Log) checkNames() error {
	var known []string
	for _, t := range l.totals {
		name := flagName(t.pass)
		if t.leavesIR && !slices.Contains(known, name) {
			known = append(known, name)
		}
	}
	if len(known) == 0 {
		return nil
	}
	for _, wanted := range l.DumpAfter {
		if !slices.ContainsFunc(known, func(pass string) bool { return selects(wanted, pass) }) {
			return fmt.Errorf("there is no IR after a pass %q; expected %s or %s", wanted, strings.Join(known, ", "), EveryPass)
		}
	}
	return nil
}

func (l *Log) printTimes() error {
	all := total{stage: "total"}
	for _, t := range l.totals {
		all.runs += t.runs
		all.took += t.took
	}
	// Flush reports the errors of writes.
	table := tabwriter.NewWriter(l.Out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "stage\tpass\t%8s\t%10s\t%6s\n", "runs", "ms", "share")
	for _, t := range append(slices.Clip(l.totals), all) {
		milliseconds := 1000 * t.took.Seconds()
		percent := 100 * float64(t.runs) / float64(max(all.runs, 1)) // for a clock too coarse to see any time
		if all.took > 0 {
			percent = 100 * float64(t.took) / float64(all.took)
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%8d\t%10.3f\t%5.1f%%\n", t.stage, t.pass, t.runs, milliseconds, percent)
	}
	return table.Flush()
}
