package main

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestResultsShowTheBestRunAndNoMeanAfterAFailure(t *testing.T) {
	r := results{
		programs: []program{{Name: "a"}, {Name: "b"}},
		engines:  []engine{{name: baseline}, {name: "fast"}, {name: "flaky"}},
		best:     map[cell]figures{},
		failed:   map[cell]bool{},
	}
	for at, times := range map[cell][]float64{
		{"a", baseline}: {100, 150}, {"a", "fast"}: {60, 50}, {"a", "flaky"}: {200},
		{"b", baseline}: {400}, {"b", "fast"}: {200}, {"b", "flaky"}: {1},
	} {
		for _, time := range times {
			r.record(at, figures{runTime: time}, nil)
		}
	}
	r.record(cell{"b", "flaky"}, figures{}, errors.New("wrong output"))
	want := [][]string{
		{"Run", baseline, "fast", "flaky"},
		{"a", "100.0", "50.0  0.50×", "200.0  2.00×"},
		{"b", "400.0", "200.0  0.50×", "failed"},
		{"geometric mean", "200.0", "100.0  0.50×", "failed"},
	}
	if got := r.rows("Run", r.programs, runTime); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGroupsAreChosenAndAveragedApart(t *testing.T) {
	r := results{
		programs: []program{{Name: "a", Group: "one"}, {Name: "b", Group: "two"}, {Name: "c", Group: "one"}},
		engines:  []engine{{name: baseline}},
		best:     map[cell]figures{},
	}
	if got, want := expandGroups(r.programs, []string{"b", "one"}), []string{"b", "a", "c"}; !reflect.DeepEqual(got, want) {
		t.Errorf("chose %q, want %q", got, want)
	}
	for name, time := range map[string]float64{"a": 100, "b": 7, "c": 400} {
		r.record(cell{name, baseline}, figures{callTime: time}, nil)
	}
	want := [][]string{{"one geometric mean", "200.0"}, {"two geometric mean", "7.0"}}
	if got := r.rows("Call", r.programs, callTime)[4:]; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestKernelChecksumsAreChecked(t *testing.T) {
	p := program{Name: "sum", Checksum: "00ff"}
	for output, right := range map[string]bool{"sum 12.5 00ff\n": true, "sum 12.5 00fe\n": false, "sum 00ff\n": false, "": false} {
		if err := p.check([]byte(output)); (err == nil) != right {
			t.Errorf("%q: got %v", output, err)
		}
	}
}

// At a small size, Tamarack must agree with Wasmtime on each workload, and the
// harness must see that the result is not the manifest's.
func TestWorkloadsAreChecked(t *testing.T) {
	scratch := t.TempDir()
	programs, err := loadPrograms("workloads", nil, scratch)
	if err != nil {
		t.Fatal(err)
	}
	engines, err := prepareEngines(t.Context(), []string{baseline, "tamarack"}, programs, scratch)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range programs {
		if p.Pause {
			continue // they are slow at any size, and share their code with the others
		}
		p.Size = 20
		_, err := measure(t.Context(), engines[0], p, time.Minute, scratch)
		if err == nil {
			t.Fatalf("%s: a wrong result passed", p.Name)
		}
		if _, scanErr := fmt.Sscanf(strings.ReplaceAll(err.Error(), ",", ""), "the result is %s", &p.Result); scanErr != nil {
			t.Fatalf("%s: %v", p.Name, err)
		}
		if measured, err := measure(t.Context(), engines[1], p, time.Minute, scratch); err != nil || measured[runPeak] == 0 {
			t.Errorf("%s: got %v, %v", p.Name, measured, err)
		}
	}
}
