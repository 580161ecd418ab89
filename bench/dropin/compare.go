//go:build linux

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"time"
)

// A tally compares the tests of one library on the two engines.
type tally struct {
	library     string
	onWazero    map[outcome]int
	onBoth      int      // pass on wazero and on Tamarack
	differences []string // pass on wazero only
}

func (t *tally) add(pkg string, onWazero, onTamarack outcomes) {
	for _, name := range slices.Sorted(maps.Keys(onWazero)) {
		isTest := name != wholeRun
		if isTest {
			t.onWazero[onWazero[name]]++
		}
		switch {
		case onWazero[name] != passed:
		case onTamarack[name] != passed:
			what := cmp.Or(onTamarack[name], "not run to its end")
			t.differences = append(t.differences, fmt.Sprintf("%s: %s: %s", path.Join(t.library, pkg), name, what))
		case isTest:
			t.onBoth++
		}
	}
}

func testLibraries(ctx context.Context, o *options, chosen []library) error {
	chosen = slices.DeleteFunc(chosen, func(l library) bool { return l.tests == nil })
	var tallies []tally
	err := eachWorkspace(ctx, o, chosen, func(w *workspace) error {
		t, err := w.compareTests(ctx)
		for _, difference := range t.differences {
			fmt.Println("DIFFERENCE", difference)
		}
		tallies = append(tallies, t)
		return err
	})
	if err != nil {
		return err
	}
	differences := 0
	fmt.Println("\n| Library | Pass on wazero | Of those, pass on Tamarack | Fail on wazero | Skip on wazero |\n|---|--:|--:|--:|--:|")
	for _, t := range tallies {
		fmt.Printf("| %s | %d | %d | %d | %d |\n", t.library, t.onWazero[passed], t.onBoth, t.onWazero[failed], t.onWazero[skipped])
		differences += len(t.differences)
	}
	if differences > 0 {
		return fmt.Errorf("%d differences; the logs are in %s", differences, path.Join(o.scratch, "LIBRARY", "ENGINE"))
	}
	return nil
}

func (w *workspace) testPatterns() []string {
	if w.quick {
		return w.quickTests
	}
	return w.tests
}

func (w *workspace) compareTests(ctx context.Context) (tally, error) {
	t := tally{library: w.name, onWazero: map[outcome]int{}}
	packages, err := w.listPackages(ctx, wazero, w.testPatterns())
	if err != nil {
		return t, err
	}
	for _, pkg := range packages {
		base, err := testBinary{w, wazero, pkg}.recordedRun(ctx)
		if errors.Is(err, errNoEngine) {
			log.Printf("%s: left out, since it imports only declarations from wazero", path.Join(w.name, pkg))
			continue
		}
		if err != nil {
			return t, err
		}
		if w.baseline {
			t.add(pkg, base.Outcomes, nil)
			t.differences = nil
			continue
		}
		// A test that hangs should not cost the whole limit.
		timeout := min(w.timeout, time.Minute+5*base.Elapsed)
		ours, err := testBinary{w, tamarack, pkg}.buildAndTest(ctx, timeout)
		if err != nil {
			return t, err
		}
		t.add(pkg, base.Outcomes, ours.Outcomes)
	}
	if t.onWazero[passed] == 0 {
		return t, errors.New("no test passes on wazero, so there is nothing to compare; see the logs in " + w.file(wazero, ""))
	}
	return t, nil
}

// A testRun is the record of one package's tests on one engine.
type testRun struct {
	Conditions string
	Outcomes   outcomes
	Elapsed    time.Duration
}

// conditions describes what the outcomes on wazero depend on.
func (b testBinary) conditions() string {
	return fmt.Sprintln(runtime.Version(), wazeroVersion, b.module, b.tags, b.env, b.skippedTests())
}

func (b testBinary) buildAndTest(ctx context.Context, timeout time.Duration) (testRun, error) {
	if err := b.build(ctx); err != nil {
		return testRun{}, err
	}
	start := time.Now()
	results, err := b.test(ctx, timeout)
	if err != nil {
		return testRun{}, err
	}
	elapsed := time.Since(start)
	log.Printf("%s on %s: %s, %.1f s", path.Join(b.name, b.pkg), b.engine, results[wholeRun], elapsed.Seconds())
	return testRun{b.conditions(), results, elapsed}, nil
}

// recordedRun is buildAndTest, but reuses the record of an earlier run under the same conditions.
func (b testBinary) recordedRun(ctx context.Context) (testRun, error) {
	recordFile := b.path(".json")
	if b.quick {
		recordFile = b.path(".quick.json")
	}
	var earlier testRun
	record, err := os.ReadFile(recordFile)
	isSound := err == nil && json.Unmarshal(record, &earlier) == nil
	if isSound && earlier.Conditions == b.conditions() && !b.fresh {
		return earlier, nil
	}
	current, err := b.buildAndTest(ctx, b.timeout)
	if err != nil {
		return current, err
	}
	// A binary that could not even start must not spare Tamarack its tests in later runs.
	hasRunTests := len(current.Outcomes) > 1
	if !hasRunTests && current.Outcomes[wholeRun] == failed {
		return current, fmt.Errorf("the tests do not start on wazero; see %s", b.path(".log"))
	}
	record, err = json.MarshalIndent(current, "", "\t")
	if err != nil {
		return current, err
	}
	return current, os.WriteFile(recordFile, record, 0o666)
}
